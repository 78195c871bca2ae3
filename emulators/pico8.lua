-- the part of pico-8 that the carts use, on the real language. written from the manual.
-- while `counting`, calls that draw only add their cost in cycles to `system`.

local function address(base,x,y) return (base<<8)+y*64+x\2 end

local function get(base,x,y)
 x,y=x\1,y\1
 if((x|y)&-128!=0) return 0
 return @address(base,x,y)>>x%2*4&15
end

local bytes=poke
local function put(x,y,c)
 x,y=x\1-%0x5f28,y\1-%0x5f2a
 if(x<@0x5f20 or y<@0x5f21 or x>=@0x5f22 or y>=@0x5f23) return
 local at=address(@0x5f55,x,y)
 c=@(0x5f00+(c&15))&15
 bytes(at,x%2==0 and @at&0xf0|c or @at&15|c<<4)
end

local function charge(cycles)
 if(counting) system+=cycles>>16
 return counting
end

function poke(at,...)
 if(counting) charge(2*select("#",...)-2)
 bytes(at,...)
end

function sget(x,y) return get(@0x5f54,x,y) end
function pget(x,y) return get(@0x5f55,x-%0x5f28,y-%0x5f2a) end
pset=put

function spr(n,x,y,...)
 local w,h,flip_x,flip_y=...
 -- a size that is passed as nil counts as 0, not as 1
 if(select("#",...)<2) w,h=1,1
 w,h,n=(w or 0)*8\1,(h or 0)*8\1,n\1
 if(n<0 or n>255 or charge(2*w*h)) return
 for j=0,h-1 do
  for i=0,w-1 do
   local c=sget(n%16*8+(flip_x and w-1-i or i),n\16*8+(flip_y and h-1-j or j))
   if(@(0x5f00+c)<16) put(x+i,y+j,c)
  end
 end
end

function mget(x,y)
 x,y=x\1,y\1
 if(x<0 or x>127 or y<0 or y>63) return 0
 return @((y<32 and 0x2000 or 0)+y*128+x)
end

function fget(n,flag)
 if(flag) return @(0x3000+n)>>flag&1==1
 return @(0x3000+n)
end

function map(cell_x,cell_y,x,y,w,h,layers)
 for j=0,(h or 64)-1 do
  for i=0,(w or 128)-1 do
   local n,px,py=mget((cell_x or 0)+i,(cell_y or 0)+j),(x or 0)+i*8,(y or 0)+j*8
   local seen=abs(px-%0x5f28-60)<68 and abs(py-%0x5f2a-60)<68
   if(seen and n>0 and ((layers or 0)==0 or fget(n)&layers>0)) spr(n,px,py)
  end
 end
end

function circfill(x,y,r,c)
 for j=-r,r do
  for i=-r,r do
   if(i*i+j*j<=r*r+r\2 and not charge(1)) put(x+i,y+j,c)
  end
 end
end

function clip(x,y,w,h)
 if(not x) x,y,w,h=0,0,128,128
 bytes(0x5f20,x,y,x+w,y+h)
end

function cls(c)
 clip()
 if(not charge(2048)) memset(@0x5f55<<8,(c or 0)*17,0x2000)
end

function camera(x,y) poke2(0x5f28,x or 0) poke2(0x5f2a,y or 0) end
function palt(c,clear) bytes(0x5f00+c,@(0x5f00+c)&15|(clear and 16 or 0)) end

-- lupaz8 reads past the end of its table at the peaks
local sine=sin
function sin(a) return a%.5==.25 and a%1*4-2 or sine(a) end
function cos(a) return sin(a-.25) end

function fillp() end
function btn() return false end
function t() return now end

function pal(from,to)
 if(from) return bytes(0x5f00+from,@(0x5f00+from)&16|to&15)
 for c=0,15 do bytes(0x5f00+c,c==0 and 16 or c) end
end

-- the lua instructions outside this file, and the cycles of the calls into it, both over 65536
function measure(run)
 local instructions,api,where=0,debug.getinfo(1,"S").source,debug.getinfo
 system,counting=0,true
 debug.sethook(function()
  if(where(2,"S").source!=api) instructions+=0x0.0001
 end,"",1)
 run()
 debug.sethook()
 counting=false
 return instructions,system
end

now=0
memset(0,0,0x4000) memset(0x4000,0,0x4000) memset(0x8000,0,0x4000) memset(0xc000,0,0x4000)
bytes(0x5f55,0x60)
pal()
clip()
