-- PICO-8's names, for the files that both consoles use.
local flr,abs,max=math.floor,math.abs,math.max
local function mid(a,b,c) return max(math.min(a,b),math.min(max(a,b),c)) end

light_x,light_y=light_x or 0,light_y or 0

-- The pixels that are in shadow. Shadows are drawn into this set.
local hidden
local function rectfill(x0,y0,x1,y1)
 for y=max(flr(math.min(y0,y1)),0),math.min(flr(max(y0,y1)),135) do
  for x=max(flr(math.min(x0,x1)),0),math.min(flr(max(x0,x1)),239) do
   hidden[y*240+x]=true
  end
 end
end
