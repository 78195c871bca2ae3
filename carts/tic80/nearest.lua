-- nspr takes the light in nlights that is nearest for its radius.
function nlight(x,y)
 local least,lx,ly=1.5,x,y
 for _,light in ipairs(nlights) do
  local away=(abs(light.x-x)+abs(light.y-y))/light.r
  if away<least then least,lx,ly=away,light.x,light.y end
 end
 return 1,lx,ly
end
