-- Faces that have no room on the sheet. Each character is a run
-- of 1 to 5 pixels of one colour, tile after tile. Needs ndraw.
local ntiles={}
local npacked=""
do
 local p=0
 for i=1,#npacked do
  local run=npacked:byte(i)-35
  for _=0,run//16 do
   naddface(ntiles[p//64+1],p%64,run%16)
   p=p+1
  end
 end
end
