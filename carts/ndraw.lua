-- ndraw: lit sprites for pico-8 0.2.6 and later.
-- at start-up each sprite is lit from all 8 sectors into
-- upper memory, so that drawing one is a single spr().

-- the ramps, 16 colours each: darker, unchanged, lighter.
-- none may lead to the transparent colour.
local nramps=split"0,1,1,1,2,1,13,6,2,4,9,3,13,1,2,4,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,0,13,14,11,9,6,7,7,14,10,7,10,7,6,15,7"
-- where in nramps to look, by sector and by face colour
local nvotes=split"17,1,33,1,17,17,17,17,17,17,17,17,1,17,33,33,17,1,17,17,17,17,17,17,17,17,17,33,1,1,33,33,17,1,1,33,17,17,17,17,17,17,17,33,17,1,17,33,17,17,1,33,17,17,17,17,17,17,17,33,33,1,1,17,17,33,1,33,17,17,17,17,17,17,17,17,33,17,1,1,17,33,17,17,17,17,17,17,17,17,17,1,33,33,1,1,17,33,33,1,17,17,17,17,17,17,17,1,17,33,17,1,17,17,33,1,17,17,17,17,17,17,17,1,1,33,33,17"
-- faces are painted this many pixels below their sprite
local nbelow=8
-- each lit sprite's place among the 128 lit copies
local nslots={} for n=0,127 do nslots[n]=n end

-- upper memory is 4 sheets, each half of which takes a sector
for d=0,112,16 do
 poke(0x5f55,d*2|128)
 for y=0,63 do
  for x=0,127 do
   pset(x,y|d&64,nramps[sget(x,y)+nvotes[d+sget(x,y+nbelow)+1]])
  end
 end
end
poke(0x5f55,0x60)

-- draw sprite n centred on x,y and lit from lx,ly.
-- w,h,flip_x,flip_y are optional, as in spr().
function ndraw(n,x,y,lx,ly,w,h,flip_x,flip_y)
 w=w or 1
 h=h or 1
 local slot=nslots[n\1]
 if slot and (lx!=x or ly!=y) then
  -- 32 times the sector, as the unflipped sprite sees it
  local d=atan2(flip_x and x-lx or lx-x,flip_y and y-ly or ly-y)*256+16&224
  poke(0x5f54,d|128)
  n=slot|d&128
 end
 spr(n,x-w*4,y-h*4,w,h,flip_x,flip_y)
 poke(0x5f54,0)
end
