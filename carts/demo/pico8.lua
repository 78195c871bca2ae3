-- retrolight
-- arrows carry the torch

transparent=14

function _init()
 palt(0,false)
 palt(transparent,true)
 hero={x=56,y=60}
 torch={r=54,flicker=1}
 wisps={{r=28},{r=28}}
 ndark=3
 nlights={torch,wisps[1],wisps[2]}
end

function _update()
 local dx=(btn(1) and 1 or 0)-(btn(0) and 1 or 0)
 local dy=(btn(3) and 1 or 0)-(btn(2) and 1 or 0)
 if(not blocked(hero.x+dx,hero.y)) hero.x+=dx
 if(not blocked(hero.x,hero.y+dy)) hero.y+=dy
 if(dx!=0) hero.left=dx<0
 hero.frame=dx|dy!=0 and t()*8\1%4 or 0
 torch.x,torch.y=hero.x+(hero.left and -1 or 17),hero.y+5
 for i,wisp in ipairs(wisps) do
  wisp.x=64+cos(t()/12+i/2+.1)*46
  wisp.y=68+sin(t()/12+i/2+.1)*44
 end
end

function blocked(x,y)
 return fget(mget((x+4)/8,(y+13)/8),0) or fget(mget((x+11)/8,(y+13)/8),0)
end

function _draw()
 cls()
 nshine()
 nmap(0,0)
 nspr(8,80,76,2,2)
 nspr(8,20,24,2,2)
 nspr(10,88,46,2,2)
 nspr(10,12,100,2,2)
 nspr(12+t()*3\1%2*2,56,30,2,2)
 nspr(hero.frame*2,hero.x,hero.y,2,2,hero.left)
 ntorch()
 for light in all(nlights) do
  circfill(light.x,light.y,2,9)
  circfill(light.x,light.y,1,10)
 end
end
