-- nspr: spr(), lit by nlights. needs ndraw and lights.
function nspr(n,x,y,w,h,flip_x,flip_y)
 w,h=w or 1,h or 1
 x,y=flr(x)+w*4,flr(y)+h*4
 local power,lx,ly,more=nlight(x,y)
 nshade(power)
 ndraw(flr(n),x,y,lx,ly,w,h,flip_x,flip_y,unpack(more or {}))
 nshade()
end
