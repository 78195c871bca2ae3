-- nspr: spr(), lit from light_x,light_y. needs ndraw.
light_x,light_y=light_x or 0,light_y or 0

function nspr(n,x,y,w,h,flip_x,flip_y)
 w,h=w or 1,h or 1
 -- flr() reads nil as 0, as spr() does
 ndraw(flr(n),flr(x)+w*4,flr(y)+h*4,light_x,light_y,w,h,flip_x,flip_y)
end
