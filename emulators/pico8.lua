-- the part of pico-8 that the carts use, on the real language. written from the manual.
-- while `counting`, calls that draw only add their cost in cycles to `system`.

-- a cart may replace any of these
local abs,flr,max,min,pairs,select,type=abs,flr,max,min,pairs,select,type

local function address(base,x,y) return (base<<8)+y*64+x\2 end

local function get(base,x,y)
 x,y=x\1,y\1
 if((x|y)&-128!=0) return 0
 return @address(base,x,y)>>x%2*4&15
end

-- a pixel in a colour of the draw palette, through the fill pattern if that applies to it
local bytes,words=poke,poke4
local function put(x,y,c,from_sprite)
 x,y=x\1-%0x5f28,y\1-%0x5f2a
 if(x<@0x5f20 or y<@0x5f21 or x>=@0x5f22 or y>=@0x5f23) return
 local at,second=address(@0x5f55,x,y),%0x5f31>>15-x%4-y%4*4&1
 if(not from_sprite) c>>=second*4
 c=@(0x5f00+(c&15))&15
 if(from_sprite and @0x5f33&2>0) c=@(0x5f60+c)>>second*4&15
 bytes(at,x%2==0 and @at&0xf0|c or @at&15|c<<4)
end

local function charge(cycles)
 if(counting) system+=cycles>>16
 return counting
end

-- each value after the first costs 2 cycles, and a square root 48
local function charged(...)
 if(counting) charge(max(2*select("#",...)-2))
 return ...
end
local read,read4,spread,root=peek,peek4,unpack,sqrt
function poke(at,...) bytes(at,charged(...)) end
function poke4(at,...) words(at,charged(...)) end
function peek(...) return charged(read(...)) end
function peek4(...) return charged(read4(...)) end
function unpack(...) return charged(spread(...)) end
function sqrt(x) charge(48) return root(x) end

-- how much of a span, in the game's coordinates, is inside the clip
local function seen(start,size,axis)
 start=start\1-%(0x5f28+axis*2)
 return max(min(start+size,@(0x5f22+axis))-max(start,@(0x5f20+axis)))
end

function sget(x,y) return get(@0x5f54,x,y) end
function pget(x,y) return get(@0x5f55,x-%0x5f28,y-%0x5f2a) end
function pset(x,y,c) put(x,y,c*17) end

function sspr(sx,sy,sw,sh,x,y,w,h,flip_x,flip_y)
 sx,sy,sw,sh,x,y=flr(sx),flr(sy),flr(sw),flr(sh),flr(x),flr(y)
 w,h=flr(w or sw),flr(h or sh)
 if(w<0) x,w,flip_x=x+w,-w,not flip_x
 if(h<0) y,h,flip_y=y+h,-h,not flip_y
 if counting then
  system+=(seen(x,w,0)>>15)*seen(y,h,1)
  return
 end
 for j=0,h-1 do
  for i=0,w-1 do
   local c=get(@0x5f54,sx+(flip_x and w-1-i or i)*sw\w,sy+(flip_y and h-1-j or j)*sh\h)
   if(@(0x5f00+c)<16) put(x+i,y+j,c,true)
  end
 end
end

local stretch=sspr
function spr(n,x,y,...)
 local w,h,flip_x,flip_y=...
 -- a size that is passed as nil counts as 0, not as 1
 if(select("#",...)<2) w,h=select("#",...)==1 and w or 1,1
 w,h,n=(w or 0)*8\1,(h or 0)*8\1,flr(n)
 if(n>=0 and n<256) stretch(n%16*8,n\16*8,w,h,x,y,w,h,flip_x,flip_y)
end

function rectfill(x0,y0,x1,y1,c)
 x0,y0,x1,y1=min(x0,x1)\1,min(y0,y1)\1,max(x0,x1)\1,max(y0,y1)\1
 if(charge(max(seen(x0,x1-x0+1,0)*seen(y0,y1-y0+1,1)\8,2))) return
 for y=max(y0,%0x5f2a),min(y1,%0x5f2a+127) do
  for x=max(x0,%0x5f28),min(x1,%0x5f28+127) do put(x,y,c) end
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

local sprite=spr
function map(cell_x,cell_y,x,y,w,h,layers)
 for j=0,(h or 64)-1 do
  for i=0,(w or 128)-1 do
   local n,px,py=mget((cell_x or 0)+i,(cell_y or 0)+j),(x or 0)+i*8,(y or 0)+j*8
   local shown=abs(px-%0x5f28-60)<68 and abs(py-%0x5f2a-60)<68
   if(shown and n>0 and ((layers or 0)==0 or fget(n)&layers>0)) sprite(n,px,py)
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

function fillp(p)
 p=p or 0
 poke2(0x5f31,p)
 bytes(0x5f33,(p<<1&1)|(p<<3&2))
end

function btn() return false end
function t() return now end
time=t

function pal(from,to)
 if type(from)=="table" then
  for c,shown in pairs(from) do bytes(0x5f00+c%16,@(0x5f00+c%16)&16|flr(shown)&15) end
  return
 end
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
