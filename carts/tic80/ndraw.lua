-- ndraw: lit sprites for TIC-80. A sprite is lit where it
-- lies in memory, drawn with spr(), and put back.

local ndarker={0,0,1,2,3,6,7,8,0,8,9,10,13,14,15,0}
local nlighter={15,2,3,4,12,12,5,6,9,10,11,12,12,12,13,14}
-- The colour of each face, anticlockwise from the right.
local ncolours={2,4,5,6,7,9,1,3}
-- For each lit tile, the tile in which its faces are painted.
local nbelow={}

-- nfaces[tile][pixel's address] is the face, counted from 0.
local nfaces={}
local function naddface(tile,pixel,colour)
 for f,own in ipairs(ncolours) do
  if own==colour then
   nfaces[tile]=nfaces[tile] or {}
   nfaces[tile][0x8000+tile*64+pixel]=f-1
  end
 end
end
for tile,below in pairs(nbelow) do
 for pixel=0,63 do naddface(tile,pixel,peek4(0x8000+below*64+pixel)) end
end

-- The ramp that each face takes. Every light votes +1 for the
-- faces toward it and -1 for those away, and the sum decides.
local nresults={}
local function nelect(x,y,lights,turn)
 local count,sectors=#ncolours,{}
 for i=1,#lights,2 do
  local dx,dy=lights[i]-x,lights[i+1]-y
  if dx~=0 or dy~=0 then
   if turn&1>0 then dx=-dx end
   if turn&2>0 then dy=-dy end
   if turn&4>0 then dx,dy=dy,dx end
   sectors[#sectors+1]=math.floor(math.atan(-dy,dx)*count/2/math.pi+.5)
  end
 end
 -- One light is the usual case, and its results are kept.
 local only=#sectors==1 and sectors[1]
 if nresults[only] then return nresults[only] end
 local ramps={}
 for f=0,count-1 do
  local sum=0
  for _,sector in ipairs(sectors) do
   local away=math.abs((f-sector+count//2)%count-count//2)*4
   sum=sum+(away<count and 1 or away>count and -1 or 0)
  end
  ramps[f]=sum>0 and nlighter or sum<0 and ndarker
 end
 if only then nresults[only]=ramps end
 return ramps
end

-- Draw sprite id centred on x,y and lit from lx,ly. The rest is
-- optional, as in spr(); after it may come the x,y of more lights.
function ndraw(id,x,y,lx,ly,key,scale,flip,rotate,w,h,...)
 id,key,scale,flip,rotate=id//1,key or -1,scale or 1,(flip or 0)//1&3,(rotate or 0)//1&3
 w,h=w or 1,h or 1
 local ramps=nelect(x,y,{lx,ly,...},flip~({0,5,3,6})[rotate+1])
 local keys,keyed,lit,hole=type(key)=="table" and key or {key},{},{}
 for _,c in ipairs(keys) do keyed[c]=true end
 for tile=0,w*h-1 do
  for address,f in pairs(nfaces[id+tile%w+tile//w*16] or {}) do
   local c=ramps[f] and peek4(address)
   if c and not keyed[c] then
    local to=ramps[f][c+1]
    if keyed[to] then hole=hole or to end
    if to==hole or not keyed[to] then lit[address]=to end
   end
  end
 end
 local across,down=w*4*scale,h*4*scale
 if rotate&1>0 then across,down=down,across end
 x,y=(x-across)//1,(y-down)//1
 if hole then
  -- A ramp has reached the key: draw the silhouette in that colour first.
  local own={}
  for i=0,7 do own[i]=peek(0x3ff0+i) end
  memset(0x3ff0,peek4(0x7fe0+hole)*17,8)
  spr(id,x,y,key,scale,flip,rotate,w,h)
  for i=0,7 do poke(0x3ff0+i,own[i]) end
 end
 for address,c in pairs(lit) do
  lit[address]=peek4(address)
  poke4(address,c)
 end
 spr(id,x,y,key,scale,flip,rotate,w,h)
 for address,c in pairs(lit) do poke4(address,c) end
end
