-- for lit copies that are packed out of order: draw a large
-- sprite a tile at a time. needs ndraw.
local ntile=ndraw
ndraw=function(n,x,y,lx,ly,w,h,flip_x,flip_y)
 w=w or 1
 h=h or 1
 if(w<=1 and h<=1) return ntile(n,x,y,lx,ly,w,h,flip_x,flip_y)
 for j=0,ceil(h)-1 do
  local down=min(h-j,1)
  local dy=(j*2+down-h)*(flip_y and -4 or 4)
  for i=0,ceil(w)-1 do
   local across=min(w-i,1)
   local dx=(i*2+across-w)*(flip_x and -4 or 4)
   -- the light moves too, so every tile takes the same sector
   ntile(n+j*16+i,x+dx,y+dy,lx+dx,ly+dy,across,down,flip_x,flip_y)
  end
 end
end
