-- nsspr: sspr(), lit as nspr() is. needs nspr.
function nsspr(sx,sy,sw,sh,x,y,w,h,flip_x,flip_y)
 sx,sy,sw,sh=flr(sx),flr(sy),flr(sw),flr(sh)
 w,h=w or sw,h or sh
 local plain,n,across,down=spr,sx\8+sy\8*16,ceil((sx%8+sw)/8),ceil((sy%8+sh)/8)
 local last,slot,whole=across-1+(down-1)*16,nslots and nslots[n] or 256,ndraw
 -- nspr() lights the tiles under the rectangle, and then calls
 -- this, once, with the place of the first
 spr=function(lit)
  sspr(sx+(lit%16-n%16)*8,sy+(lit\16-n\16)*8,sw,sh,x,y,w,h,flip_x,flip_y)
 end
 ndraw=ntile or whole
 if nslots and (nslots[n+last]!=slot+last or slot%16+across>16) then
  spr(n) -- the lit copies do not hold the rectangle in one piece
 else
  -- a negative size flips, too
  nspr(n,flr(x)+w/2-across*4,flr(y)+h/2-down*4,across,down,not flip_x==(w<0),not flip_y==(h<0))
 end
 spr,ndraw=plain,whole
end
