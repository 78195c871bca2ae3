-- nspr: spr(), lit by nlight. Needs ndraw, and one_light or lights.
function nspr(id,x,y,key,scale,flip,rotate,w,h)
 -- spr() reads anything that is not a number as 0, and wants both x and y.
 id,x,y=tonumber(id) or 0,y and tonumber(x) or 0,tonumber(y) or 0
 scale,w,h=flr(scale or 1),flr(h and w or 1),flr(h or 1)
 local across,down=w*4*scale,h*4*scale
 if flr(rotate or 0)&1>0 then across,down=down,across end
 -- spr() rounds toward zero.
 x,y=math.modf(x)+across,math.modf(y)+down
 local power,lx,ly,more=nlight(x,y)
 nshade(power)
 ndraw(id,x,y,lx,ly,key,scale,flip,rotate,w,h,table.unpack(more or {}))
 nshade()
end
