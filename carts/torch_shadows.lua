-- shadows for ntorch, on pico-8 and tic-80. tiles with this
-- flag stop the light. goes before torch.lua or torches.lua.
nwall=nwall or 0

-- black out what walls hide from a light at x,y. the walls
-- stay lit: a shadow starts where a ray comes out of one.
-- cell_x,cell_y is the cell of the map that is drawn at 0,0.
local function nshadows(x,y,r,cell_x,cell_y)
 x,y=flr(x)+.5,flr(y)+.5
 local cx,cy=x/8+(cell_x or 0),y/8+(cell_y or 0)
 -- a light inside a wall, such as a torch, shines out
 if fget(mget(cx,cy),nwall) then return end
 -- walk up and down each column, then swap the axes
 for swapped=0,1 do
  for side=-1,1,2 do
   for u=flr(cx-r/8),cx+r/8 do
    local behind
    for v=flr(cy),cy+side*(r/8+1),side do
     local wall=fget(swapped>0 and mget(v,u) or mget(u,v),nwall)
     if behind and not wall then
      -- the distance to this edge, and the slopes to its ends
      local d=v+.5-side/2-cy
      local a,b=(u-cx)/d,(u+1-cx)/d
      for w=d*8+side/2,side*(r+2)/max(1,abs(mid(0,a,b))),side do
       if swapped>0 then
        rectfill(y+w,x+a*w,y+w,x+b*w,0)
       else
        rectfill(x+a*w,y+w,x+b*w,y+w,0)
       end
      end
     end
     behind=wall
    end
   end
  end
  x,y,cx,cy=y,x,cy,cx
 end
end
