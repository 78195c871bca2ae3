-- The part of TIC-80 that the carts use, on the real Lua 5.3.

local math, ipairs = math, ipairs -- a cart may replace them

ram = setmetatable({}, {__index = function() return 0 end})
local window = {0, 0, 240, 136}
now = 0

local function whole(number) return math.tointeger((math.modf(number or 0))) end

function peek(at) return ram[at] end
function poke(at, value) ram[at] = value end
function peek4(at) return ram[at // 2] >> at % 2 * 4 & 15 end
function poke4(at, value)
  local shift = at % 2 * 4
  ram[at // 2] = ram[at // 2] & ~(15 << shift) | value << shift
end
function memset(at, value, size) for i = at, at + size - 1 do ram[i] = value end end
function mget(x, y)
  x, y = whole(x), whole(y)
  return x >= 0 and x < 240 and y >= 0 and y < 136 and ram[0x8000 + y * 240 + x] or 0
end
function fget(id, flag) return ram[0x14404 + id] >> flag & 1 == 1 end
function clip(x, y, w, h) window = x and {x, y, x + w, y + h} or {0, 0, 240, 136} end
function cls(c) memset(0, peek4(0x7fe0 + (c or 0)) * 17, 16320) end
function btn() return false end
function time() return now * 1000 end

local function put(x, y, c)
  if x >= window[1] and y >= window[2] and x < window[3] and y < window[4] then
    poke4(y * 240 + x, peek4(0x7fe0 + c))
  end
end

function pix(x, y, c)
  if c then put(x, y, c) else return peek4(y * 240 + x) end
end

function rect(x, y, w, h, c)
  for j = y, y + h - 1 do
    for i = x, x + w - 1 do put(i, j, c) end
  end
end

function circ(x, y, r, c)
  for j = -r, r do
    for i = -r, r do
      if i * i + j * j <= r * r + r // 2 then put(whole(x) + i, whole(y) + j, c) end
    end
  end
end

-- The sprite is turned clockwise first, and then flipped.
function spr(id, x, y, key, scale, flip, rotate, w, h)
  id, x, y, scale, flip = whole(id), whole(y and x), whole(y), scale or 1, flip or 0
  local keyed = {}
  for _, c in ipairs(type(key) == "table" and key or {key}) do keyed[c] = true end
  for v = 0, (h or 1) * 8 - 1 do
    for u = 0, (w or 1) * 8 - 1 do
      local c = peek4(0x8000 + (id + u // 8 + v // 8 * 16) * 64 + v % 8 * 8 + u % 8)
      local across, down = (w or 1) * 8, (h or 1) * 8
      local i, j = u, v
      for _ = 1, rotate or 0 do i, j, across, down = down - 1 - j, i, down, across end
      i, j = flip & 1 > 0 and across - 1 - i or i, flip & 2 > 0 and down - 1 - j or j
      for k = 0, keyed[c] and -1 or scale * scale - 1 do
        put(x + i * scale + k % scale, y + j * scale + k // scale, c)
      end
    end
  end
end

function map(cell_x, cell_y, w, h, x, y, key)
  for j = 0, (h or 17) - 1 do
    for i = 0, (w or 30) - 1 do
      spr(mget((cell_x or 0) + i, (cell_y or 0) + j), (x or 0) + i * 8, (y or 0) + j * 8, key)
    end
  end
end

for c = 0, 15 do poke4(0x7fe0 + c, c) end
