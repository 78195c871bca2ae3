-- falloff: weaker light is more steps down the ramps.
-- needs lights.

-- each colour after 1, 2 and 3 steps
local nsteps=split"0,0,1,1,2,1,13,6,2,4,9,3,13,1,2,4,0,0,0,0,1,0,1,13,1,2,4,1,1,0,1,2,0,0,0,0,0,0,0,1,0,1,2,0,0,0,0,1"
-- the steps taken in the dark, then at each quarter of power
ndim=ndim or split"2,1,1,0,0"
local nshaded,npalettes=0,{[0]={}}

-- darken the draw palette to suit a power; with none, put
-- the caller's palette back
function nshade(power)
 local steps=power and ndim[1-power\-.25] or 0
 if(steps==nshaded) return
 local own=npalettes[0]
 -- the darker palettes serve until the caller's changes
 if nshaded==0 and (own[1]!=$0x5f00 or own[2]!=$0x5f04 or own[3]!=$0x5f08 or own[4]!=$0x5f0c) then
  local colours={peek(0x5f00,16)}
  for k=0,3 do
   npalettes[k]={$0x5f00,$0x5f04,$0x5f08,$0x5f0c}
   for c=1,k<3 and 16 or 0 do
    pal(c-1,colours[nsteps[k*16+c]+1]&15)
   end
  end
 end
 nshaded=steps
 local words=npalettes[steps]
 poke4(0x5f00,words[1])
 poke4(0x5f04,words[2])
 poke4(0x5f08,words[3])
 poke4(0x5f0c,words[4])
end
