-- ntorch: darken all that has been drawn, in rings around each
-- light. beyond them it is black, or ndark steps darker.
--  add(nlights,{x=64,y=64,r=40,flicker=1})
nlights=nlights or {}

-- memory is moved 4 bytes at a time, except on emulators whose
-- peek4() gives only one value
local nread,nwrite,nsize=peek4,poke4,4
if(not select(2,peek4(0,2))) nread,nwrite,nsize=peek,poke,1

-- set the palette for a ring. ring 6 is the bright middle. each
-- next one is half a step darker, an odd one by a checkerboard.
local function nring(ring)
 pal(split(split("|||||1,2,3,4,5,6,7,8,9,10,11,12,13,14,15|1,2,3,4,5,6,7,8,9,10,11,12,13,14,15|0,1,1,2,1,13,6,2,4,9,3,13,1,2,4|0,1,1,2,1,13,6,2,4,9,3,13,1,2,4|0,0,0,1,0,1,13,1,2,4,1,1,0,1,2|0,0,0,1,0,1,13,1,2,4,1,1,0,1,2|0,0,0,0,0,0,1,0,1,2,0,0,0,0,1","|")[ring])) -- rings
 fillp(ring%2*0x5a5a.4)
end

function ntorch(...)
 local state,lit,borrowed,dark={peek(0x5f00,128)},{},{},(ndark or 3)*2\1+6
 pal()
 fillp()
 poke2(0x5f54,0x6000)
 -- each light gets a copy of its rows of the screen, in memory
 -- that is put back afterwards
 for i,light in inext,nlights do
  local x,y,r,page=light.x-%0x5f28,light.y-%0x5f2a,light.r+sin(sin(time()*.7)+time()*2+i/3)*(light.flicker or 0),0
  if abs(x-64)<r+64 and abs(y-64)<r+64 then
   if(nshadows and #lit<4) page=128+#lit*32
   local first=max(y-r-1)\1*64
   local at,words=page*256+first,min(r*128+320,8192-first)/nsize
   add(borrowed,{at,nread(at,words)},1)
   nwrite(at,nread(0x6000+first,words))
   add(lit,{x,y,r,page,{}})
   -- shadows go into the copy as black, which is not drawn
   if(nshadows and page>0) poke(0x5f55,page) nshadows(light.x,light.y,r,...) poke(0x5f55,0x60)
  end
 end
 camera()
 -- as in torch.lua: the screen as the sheet, and the pairs
 poke(0x5f54,unpack(split"96,96,32,128,0,0,0,0,0,0,255,0,0,1,18,19,36,21,214,103,40,73,154,59,220,29,46,79")) -- pairs
 if ndark then
  nring(dark)
  spr(0,0,0,16,16)
 else
  rectfill(0,0,127,127,0)
 end
 -- the darkest rings go first, so the brightest light wins
 for ring=dark-1,6,-1 do
  nring(ring)
  for light in all(lit) do
   local x,y,r,page,edges=unpack(light)
   local outer,inner=r*ring/11,ring>6 and r*(ring-1)/11 or 0
   poke(0x5f54,page)
   for v=1,outer,2 do
    local far,near=edges[v] or sqrt(outer*outer-v*v)\1,sqrt(inner*inner-v*v)\1
    edges[v]=near
    for row=y-v,y+v,v*2 do
     sspr(x-far,row,far-near,2,x-far,row)
     sspr(x+near,row,far-near,2,x+near,row)
    end
   end
  end
 end
 poke(0x5f54,0)
 for words in all(borrowed) do nwrite(unpack(words)) end
 poke(0x5f00,unpack(state))
end
