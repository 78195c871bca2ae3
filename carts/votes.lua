-- votes: every light that reaches a sprite has a say in it.
-- goes after lights and shadows; pico-8 needs the general ndraw.

-- cast each light alone, to know the cells that it reaches
local nalone=ncast
ncast=function(light,...)
 local from,powers=nfrom,npower
 nfrom,npower={},{}
 nalone(light,...)
 light.cells=npower
 for cell,power in pairs(npower) do
  if power>(powers[cell] or 0) then from[cell],powers[cell]=light,power end
 end
 nfrom,npower=from,powers
end

-- the power at x,y, no one light, and the x,y of all that reach
function nlight(x,y)
 local cell,spots=flr((x+nshift_x)/8)+flr((y+nshift_y)/8)/512,{}
 for _,light in ipairs(nlights) do
  if light.r>=1 and light.cells and light.cells[cell] then
   spots[#spots+1]=light.x
   spots[#spots+1]=light.y
  end
 end
 return npower[cell] or 0,x,y,spots
end
