-- Decrypts a stolen module from nothing but its bytes, the layout that docs/fsencr.md gives, and leaked keys.

local thief = {}

local LINE, STOP_LOSS = 64, 4

-- The first word of a block of counters, and the minor counter of a line.
local function counters_at(address, line)
  local block = attacker.read("nvdimm", address, LINE) .. "\0"
  local bit = 64 + 7 * line
  return string.unpack("<i8", block), string.unpack("<I2", block, bit // 8 + 1) >> bit % 8 & 127
end

function thief.xor(one, other)
  return (one:gsub("()(.)", function(at, byte) return string.char(byte:byte() ~ other:byte(at)) end))
end

local function pad(key, layer, major, offset, minor)
  local quarters = {}
  for quarter = 0, 3 do
    local seed = string.pack("<i8i8", major, offset // LINE | minor << 48 | quarter << 56 | layer << 63)
    quarters[quarter + 1] = attacker.aes(key, seed)
  end
  return table.concat(quarters)
end

-- What the line at `offset` may hold, once the pads of the keys that are given are taken off. The counters on the
-- media may lag, so there are several candidates.
function thief.candidates(offset, memory_key, file_key)
  local places, line = attacker.locate(offset), offset % 4096 // LINE
  local major, minor = counters_at(places.counters, line)
  local found = {}
  for lag = 0, STOP_LOSS - 1 do
    local text = attacker.read("nvdimm", offset, LINE)
    if memory_key then text = thief.xor(text, pad(memory_key, 0, major, offset, minor + lag)) end
    if file_key then
      text = thief.xor(text, pad(file_key, 1, (counters_at(places.file_counters, line)), offset, minor + lag))
    end
    found[lag + 1] = text
  end
  return found
end

-- Whether the memory's key, alone or with any of `file_keys`, shows `text` in the line at `offset`.
function thief.finds(text, offset, memory_key, file_keys)
  for index = 0, #file_keys do
    for _, candidate in ipairs(thief.candidates(offset, memory_key, file_keys[index])) do
      if candidate:find(text, 1, true) then return true end
    end
  end
  return false
end

-- A file's key leaks while its owner has it open. There is none where the hardware has none.
function thief.key_of(path, passphrase, user)
  local opened = file.open(path, passphrase, user)
  local key = attacker.leak(file.stat(path, user).handle)
  opened:close()
  return key
end

return thief
