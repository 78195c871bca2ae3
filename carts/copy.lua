-- lay sprites out on the screen, for ndraw's start-up to read:
-- the sprite to copy to each tile, row by row
local ncopies=split"0"
for i,n in inext,ncopies do
 if(n!="") spr(n,(i-1)%16*8,(i-1)\16*8)
end
