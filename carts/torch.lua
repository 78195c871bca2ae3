-- ntorch: darken all that has been drawn, in rings around
-- light_x,light_y, and black out all beyond the radius r.
light_x,light_y=light_x or 0,light_y or 0

function ntorch(r,...)
 r=r or 48
 local state,edges,x,y={peek(0x5f00,128)},{},light_x-%0x5f28,light_y-%0x5f2a
 pal()
 if(nshadows) fillp() nshadows(light_x,light_y,r,...)
 camera()
 -- make the screen the sprite sheet, and have the secondary
 -- palette, at 0x5f60, pair each colour with the next darker
 poke(0x5f54,unpack(split"96,96,32,128,0,0,0,0,0,0,255,0,0,1,18,19,36,21,214,103,40,73,154,59,220,29,46,79")) -- pairs
 -- ring 6 is the bright middle. each next one is half a step
 -- darker, so an odd ring is a checkerboard of two steps.
 for ring=6,11 do
  pal(split(split("|||||1,2,3,4,5,6,7,8,9,10,11,12,13,14,15|1,2,3,4,5,6,7,8,9,10,11,12,13,14,15|0,1,1,2,1,13,6,2,4,9,3,13,1,2,4|0,1,1,2,1,13,6,2,4,9,3,13,1,2,4|0,0,0,1,0,1,13,1,2,4,1,1,0,1,2|0,0,0,1,0,1,13,1,2,4,1,1,0,1,2","|")[ring])) -- rings
  fillp(ring%2*0x5a5a.4)
  local outer=r*ring/11
  -- redraw the ring onto itself, two rows at a time
  for v=1,outer,2 do
   local far,near=sqrt(outer*outer-v*v)\1,edges[v] or 0
   edges[v]=far
   if ring>6 then
    for row=y-v,y+v,v*2 do
     sspr(x-far,row,far-near,2,x-far,row)
     sspr(x+near,row,far-near,2,x+near,row)
    end
   end
  end
 end
 for row=y%2-3,128,2 do
  local far=edges[abs(row-y)] or 0
  rectfill(-1,row,x-far,row+1,0)
  rectfill(x+far,row,128,row+1,0)
 end
 poke(0x5f00,unpack(state))
end
