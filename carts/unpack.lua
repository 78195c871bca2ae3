-- unpack faces onto the screen, for ndraw's start-up to read.
-- each character is a run of 1 to 5 pixels of one colour.
local npacked=""
-- the tile of the screen that takes each 64 pixels
local nplaces=split""
do
 local p=0
 for i=1,#npacked do
  local run=ord(npacked,i)-35
  for _=0,run\16 do
   local at=nplaces[p\64+1]
   pset(at%16*8+p%8,at\16*8+p\8%8,run%16)
   p+=1
  end
 end
end
