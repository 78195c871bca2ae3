-- ndraw, the general version: any number of sprites, faces
-- and lights, and no use of upper memory. a row of a tile is
-- one 32-bit number, so xor lights 8 pixels at a time.

local ndarker=split"0,1,1,1,2,1,13,6,2,4,9,3,13,1,2,4"
local nlighter=split"0,13,14,11,9,6,7,7,14,10,7,10,7,6,15,7"
-- the colour of each face, anticlockwise from the right
local ncolours=split"14,15,11,3,12,1,13,2"
-- the colour of the face at x,y on the sprite sheet
local nface=function(x,y) return sget(x,y+8) end

-- nxors[f][row] highlights face f and shades its opposite
local nxors,nfaces={},#ncolours
do
 local face={}
 for f,colour in inext,ncolours do
  nxors[f-1],face[colour]={},f-1
 end
 local function change(f,p,bits)
  local rows=nxors[f%nfaces]
  rows[p\8]=(rows[p\8] or 0)|bits>>16<<p%8*4
 end
 for p=0,16383 do
  local f=face[nface(p%128,p\128)]
  if f then
   local c=sget(p%128,p\128)
   change(f,p,c^^nlighter[c+1])
   change(f+nfaces/2,p,c^^ndarker[c+1])
  end
 end
end

-- a light's vote on a face so many sectors round from it
local nvotes={}
for d=1-nfaces,nfaces-1 do
 nvotes[d]=mid(-1,abs(d%nfaces-nfaces/2)-nfaces/4,1)
end

-- draw sprite n centred on x,y and lit from lx,ly.
-- w,h,flip_x,flip_y are optional, as in spr(), and
-- after them may come the x,y of more lights.
function ndraw(n,x,y,lx,ly,w,h,flip_x,flip_y,...)
 w,h=w or 1,h or 1
 local lights,sectors,xors,saved={lx,ly,...},{},{},{}
 for i=1,#lights,2 do
  local dx,dy=lights[i]-x,lights[i+1]-y
  if dx|dy!=0 then
   sectors[#sectors+1]=(atan2(flip_x and -dx or dx,flip_y and -dy or dy)*nfaces+.5)\1%nfaces
  end
 end
 -- opposite faces get opposite votes, so ask half of them
 local half=nfaces/2
 for f=0,half-1 do
  local sum=0
  for i=1,#sectors do sum+=nvotes[f-sectors[i]] end
  if sum!=0 then xors[#xors+1]=nxors[sum>0 and f or f+half] end
 end
 -- light the sprite where it lies, draw it, and put it back
 local first,count=n\16*128+n\1%16,#xors
 for left=first,first+ceil(min(w,16))-1 do
  for row=left,left+h*128-1,16 do
   local bits=$(row*4)
   saved[row*4]=bits
   for i=1,count do bits^^=xors[i][row] or 0 end
   poke4(row*4,bits)
  end
 end
 spr(n,x-w*4,y-h*4,w,h,flip_x,flip_y)
 for address,bits in next,saved do poke4(address,bits) end
end
