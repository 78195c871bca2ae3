-- The rings of a torch. Each light puts every pixel in its reach into
-- a ring, and each pixel is darkened by the brightest ring it is in.

-- Each colour after 1, 2 and 3 steps down the ramps.
local nshades={0,0,1,2,3,6,7,8,0,8,9,10,13,14,15,0,0,0,0,1,2,7,8,0,0,0,8,9,14,15,0,0,0,0,0,0,1,8,0,0,0,0,0,8,15,0,0,0}
local nblack=0

local function nspread(rings,x,y,r,...)
 hidden={}
 if nshadows then nshadows(x,y,r,...) end
 x,y=flr(x),flr(y)
 local sqrt,hidden,scale=math.sqrt,hidden,11/r
 for v=max(flr(y-r),0),math.min(flr(y+r),135) do
  local half,row=sqrt(max(r*r-(v-y)^2,0)),rings[v] or {first=240,last=-1}
  local first,last=max(flr(x-half),0),math.min(flr(x+half),239)
  rings[v],row.first,row.last=row,math.min(row.first,first),max(row.last,last)
  for u=first,last do
   -- Ring 0 is the bright middle, out to 6/11 of the radius.
   local ring=sqrt((u-x)^2+(v-y)^2)*scale//1-5
   if ring<(row[u] or 6) and not hidden[v*240+u] then row[u]=ring end
  end
 end
end

local function ndarken(lights,dark,...)
 local rings,own={},{}
 for i,light in ipairs(lights) do
  local turn,t=2*math.pi,time()/1000
  local wave=math.sin((math.sin(t*.7*turn)+t*2+i/3)*turn)
  local r=light.r+wave*(light.flicker or 0)
  if r>0 then nspread(rings,light.x,light.y,r,...) end
 end
 -- pix() and rect() follow the clip, and also the palette map.
 for c=0,15 do
  own[c]=peek4(0x7fe0+c)
  poke4(0x7fe0+c,c)
 end
 dark=dark and math.min(flr(dark*2),6)
 for y=0,135 do
  local black_from,row=0,rings[y] or {first=240,last=-1}
  for x=dark and 0 or row.first,dark and 239 or row.last do
   local ring=row[x] or dark
   if ring then
    if black_from<x then rect(black_from,y,x-black_from,1,nblack) end
    black_from=x+1
    if dark and ring>dark then ring=dark end
    -- Each ring is half a step darker, an odd one by a checkerboard.
    local steps=(ring+(x+y)%2)//2
    if steps>0 then pix(x,y,nshades[steps*16-15+pix(x,y)]) end
   end
  end
  rect(black_from,y,240-black_from,1,nblack)
 end
 for c=0,15 do poke4(0x7fe0+c,own[c]) end
end

-- ntorch: darken all that has been drawn, in rings around
-- light_x,light_y, and black out all beyond the radius r.
function ntorch(r,...)
 ndarken({{x=light_x,y=light_y,r=r or 48}},nil,...)
end
