-- The power of the light at x,y, then where it comes from.
function nlight(x,y)
 return 1,light_x,light_y
end

-- falloff.lua darkens here.
local nshade
function nshade()
end
