-- Unwraps files' keys from what is stored, as docs/kernel.md describes it, with none of the kernel's code.
local rig = require "_rig"

local initial, constants = {}, {}
for candidate = 2, 311 do -- FIPS 180-4: the fractions of the square and cube roots of the first primes
  local is_prime = true
  for divisor = 2, candidate - 1 do is_prime = is_prime and candidate % divisor ~= 0 end
  if is_prime then
    constants[#constants + 1] = math.floor(candidate ^ (1 / 3) % 1 * 2 ^ 32)
    if #initial < 8 then initial[#initial + 1] = math.floor(math.sqrt(candidate) % 1 * 2 ^ 32) end
  end
end

local MASK, BLOCK = 0xffffffff, ">" .. ("I4"):rep(16)

local function sha256(message)
  message = message .. "\x80" .. rig.zeros((55 - #message) % 64) .. string.pack(">I8", 8 * #message)
  local state = { table.unpack(initial) }
  for at = 1, #message, 64 do
    local w = { string.unpack(BLOCK, message, at) }
    for t = 17, 64 do -- A word beside a copy of itself turns shifts into rotations.
      local x, y = w[t - 15] * 0x100000001, w[t - 2] * 0x100000001
      w[t] = w[t - 16] + (x >> 7 ~ x >> 18 ~ x >> 35) + w[t - 7] + (y >> 17 ~ y >> 19 ~ y >> 42) & MASK
    end
    local a, b, c, d, e, f, g, h = table.unpack(state)
    for t = 1, 64 do
      local x, y = a * 0x100000001, e * 0x100000001
      local first = h + (y >> 6 ~ y >> 11 ~ y >> 25) + (e & f ~ ~e & g) + constants[t] + w[t]
      local second = (x >> 2 ~ x >> 13 ~ x >> 22) + (a & b ~ a & c ~ b & c)
      a, b, c, d, e, f, g, h = first + second & MASK, a, b, c, d + first & MASK, e, f, g
    end
    for index, word in ipairs { a, b, c, d, e, f, g, h } do state[index] = state[index] + word & MASK end
  end
  return string.pack(">" .. ("I4"):rep(8), table.unpack(state))
end

local function xor(a, b)
  local words = {}
  for at = 1, #a, 8 do
    words[#words + 1] = string.pack("i8", string.unpack("i8", a, at) ~ string.unpack("i8", b, at))
  end
  return table.concat(words)
end

local function hmac(key)
  key = #key > 64 and sha256(key) or key
  key = key .. rig.zeros(64 - #key)
  local inner, outer = xor(key, ("\x36"):rep(64)), xor(key, ("\x5c"):rep(64))
  return function(message) return sha256(outer .. sha256(inner .. message)) end
end

local keys = {}

-- Returns a function of an inode's number, which gives the key in use and its wrapped form. The key is nil unless the
-- passphrase is the right one.
function keys.unwrapper(passphrase)
  local rounds, salt = string.unpack("I4c16", pmem.load(rig.SALT - 4, 20))
  local password = hmac(passphrase)
  local link = password(salt .. "\0\0\0\1")
  local derived = link
  for _ = 2, rounds do
    link = password(link)
    derived = xor(derived, link)
  end
  local mac = hmac(derived)
  return function(number)
    local inode = pmem.load(rig.inode(number), 256)
    local handle, tag, wrapped = string.unpack("I4xxxxc16c32", inode, 65 + 64 * inode:byte(3))
    local key = xor(wrapped, mac(string.pack("I4I4I8", handle, 2, number) .. tag))
    return mac(string.pack("I4I4I8", handle, 1, number) .. key):sub(1, 16) == tag and key or nil, wrapped
  end
end

return keys
