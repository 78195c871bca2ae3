-- lights: any number, each with a reach. for pico-8 and tic-80.
--  add(nlights,{x=64,y=64,r=40})
nlights=nlights or {}
local nfrom,npower,nshift_x,nshift_y={},{},0,0
local ncast,nshade

-- call once a frame, before drawing. if the map is not drawn
-- at 0,0, pass the cell and the position that map() gets.
function nshine(cell_x,cell_y,x,y)
 nshift_x,nshift_y=(cell_x or 0)*8-(x or 0),(cell_y or 0)*8-(y or 0)
 -- by map cell: the strongest light, and its power in 0..1
 nfrom,npower={},{}
 for _,light in ipairs(nlights) do
  if light.r>=1 then
   ncast(light,(light.x+nshift_x)/8,(light.y+nshift_y)/8,light.r/8)
  end
 end
end

-- shine a light on the cells within r cells of x,y
function ncast(light,x,y,r)
 local from,powers=nfrom,npower
 for v=flr(y-r),y+r do
  for u=flr(x-r),x+r do
   local dx,dy,cell=(u+.5-x)/r,(v+.5-y)/r,u+v/512
   local power=1-dx*dx-dy*dy
   if power>(powers[cell] or 0) then from[cell],powers[cell]=light,power end
  end
 end
end

-- the power of the light at x,y, then where it comes from
function nlight(x,y)
 local cell=flr((x+nshift_x)/8)+flr((y+nshift_y)/8)/512
 local light=nfrom[cell]
 if light then return npower[cell],light.x,light.y end
 return 0,x,y
end

-- falloff.lua darkens here
function nshade()
end
