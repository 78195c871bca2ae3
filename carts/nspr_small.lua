-- nspr for a cart with few tokens to spare. upper memory holds
-- the sheet lit from the right, and the sheet lit from the left.
memcpy(0x8000,0,0x2000)
memcpy(0xa000,0,0x2000)
-- the exporter puts the lit rows here
poke(0x8000,ord("",1,0)) -- right
poke(0xa000,ord("",1,0)) -- left
light_x=light_x or 0

-- the second argument is x, and the sixth is flip_x
function nspr(...)
 poke(0x5f54,flr(select(2,...))+4<light_x==not select(6,...) and 0x80 or 0xa0)
 spr(...)
 poke(0x5f54,0)
end
