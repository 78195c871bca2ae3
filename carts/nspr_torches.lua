-- nspr: spr(), lit by the light in nlights that is nearest
-- for its radius. needs ndraw and torches.
function nspr(n,x,y,w,h,flip_x,flip_y)
 w,h=w or 1,h or 1
 x,y=flr(x)+w*4,flr(y)+h*4
 local least,lx,ly=1.5,x,y
 for light in all(nlights) do
  local away=(abs(light.x-x)+abs(light.y-y))/light.r
  if(away<least) least,lx,ly=away,light.x,light.y
 end
 ndraw(flr(n),x,y,lx,ly,w,h,flip_x,flip_y)
end
