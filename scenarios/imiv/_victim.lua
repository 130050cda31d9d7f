-- What the attack scenarios share: data for an attacker to go after, and a verdict on each attack.

local victim = {}

-- Returns when the bytes are on the media, and neither in a cache of the processor's nor in any queue.
function victim.write(offset, bytes)
  pmem.store(offset, bytes)
  pmem.evict(offset, #bytes)
  sim.wait("100us")
end

-- Reads a line that should hold `right`: "caught" if that is a bus error at its address, "harmless" if it does hold
-- that, and "succeeded" if software is given other bytes. These are returned too.
function victim.verdict(offset, right)
  local ok, found = pcall(pmem.load, offset, 64)
  if ok then return found == right and "harmless" or "succeeded", found end
  assert(found:find(("bus error at offset 0x%x "):format(offset), 1, true), found)
  return "caught"
end

-- Copies a line as it is stored, with its MAC and its page's counters, and returns what writes that over another.
function victim.copy_of(offset)
  local from, parts = attacker.locate(offset), {}
  for part, size in pairs { data = 64, mac = 8, counters = 64 } do
    parts[part] = attacker.read("nvdimm", from[part], size)
  end
  return function(target)
    for part, bytes in pairs(parts) do attacker.write("nvdimm", attacker.locate(target)[part], bytes) end
  end
end

function victim.flipped(bytes) return string.char(bytes:byte(1) ~ 1) .. bytes:sub(2) end

return victim
