-- falloff: weaker light is more steps down the ramps. Needs lights.

-- Each colour after 1, 2 and 3 steps.
local nsteps={0,0,1,2,3,6,7,8,0,8,9,10,13,14,15,0,0,0,0,1,2,7,8,0,0,0,8,9,14,15,0,0,0,0,0,0,1,8,0,0,0,0,0,8,15,0,0,0}
-- The steps taken in the dark, then at each quarter of power.
ndim=ndim or {2,1,1,0,0}
local nown

-- Darken the palette map to suit a power; with none, put the
-- caller's back.
function nshade(power)
 local steps=power and ndim[math.ceil(power*4)+1] or 0
 if steps>0 then
  local own,first={},steps*16-15
  for c=0,15 do own[c]=peek4(0x7fe0+c) end
  for c=0,14,2 do poke(0x3ff0+c//2,own[nsteps[first+c]]|own[nsteps[first+c+1]]<<4) end
  nown=own
 elseif nown then
  for c=0,14,2 do poke(0x3ff0+c//2,nown[c]|nown[c+1]<<4) end
  nown=nil
 end
end
