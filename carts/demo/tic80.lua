-- title:  retrolight
-- desc:   arrows carry the torch
-- script: lua

transparent=11

function BOOT()
 hero={x=112,y=60,flip=0}
 torch={r=72,flicker=1.5}
 wisps={{r=40},{r=40}}
 ndark=3
 nlights={torch,wisps[1],wisps[2]}
end

function blocked(x,y)
 return fget(mget((x+4)//8,(y+13)//8),0) or fget(mget((x+11)//8,(y+13)//8),0)
end

function TIC()
 local t=time()/1000
 local dx=(btn(3) and 1 or 0)-(btn(2) and 1 or 0)
 local dy=(btn(1) and 1 or 0)-(btn(0) and 1 or 0)
 if not blocked(hero.x+dx,hero.y) then hero.x=hero.x+dx end
 if not blocked(hero.x,hero.y+dy) then hero.y=hero.y+dy end
 if dx~=0 then hero.flip=dx<0 and 1 or 0 end
 local frame=dx|dy~=0 and t*8//1%4 or 0
 torch.x,torch.y=hero.x+17-hero.flip*18,hero.y+5
 for i,wisp in ipairs(wisps) do
  wisp.x=120+math.cos(t/2+i*math.pi+.5)*96
  wisp.y=72-math.sin(t/2+i*math.pi+.5)*46
 end

 cls()
 nshine()
 nmap()
 for _,at in ipairs{{8,136,76},{8,40,24},{8,204,30},{10,144,46},{10,24,104},{10,196,100}} do
  nspr(at[1],at[2],at[3],transparent,1,0,0,2,2)
 end
 nspr(12+t*3//1%2*2,112,30,transparent,1,0,0,2,2)
 nspr(frame*2,hero.x,hero.y,transparent,1,hero.flip,0,2,2)
 ntorch()
 for _,light in ipairs(nlights) do
  circ(light.x,light.y,2,3)
  circ(light.x,light.y,1,4)
 end
end
