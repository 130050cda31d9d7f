-- A thief with a stolen drive, the rogue firmware of firmware/apps/rogue_ssd.c, and the controller's data sheet.

local thief = {
  AES_KEYS = 0x10003100,
  ACM_STATUS = 0x10005000, ACM_COMMAND = 0x10005008, ACM_CODE = 0x10005010,
  PRESENT = 1, CHANGE = 3, ERASE = 4,
  BUFFER = 0x40000000, BUFFER_SIZE = 32768, DRAM = 0x80000000,
  POKE = 0xc1, PEEK = 0xc2, READ_FLASH = 0xc6, READ_PAGE = 0xca,
}

local function rogue(opcode, fields)
  fields.opcode, fields.admin = opcode, true
  return host.wait(host.submit(fields))
end

function thief.take_over()
  attacker.steal()
  attacker.reflash("rogue-ssd")
  power.on()
end

-- Reads and writes anything on the controller's bus.
function thief.peek(address, length)
  local pieces = {}
  for at = 0, length - 1, 4096 do
    local size = math.min(4096, length - at)
    pieces[#pieces + 1] = rogue(thief.PEEK, { cdw10 = address + at, cdw12 = size, length = size }).data
  end
  return table.concat(pieces)
end

function thief.poke(address, bytes) rogue(thief.POKE, { cdw10 = address, cdw12 = #bytes, data = bytes }) end

function thief.command_acm(command, code)
  if code then thief.poke(thief.ACM_CODE, code) end
  thief.poke(thief.ACM_COMMAND, string.pack("<I8", command))
end

function thief.dump_buffer() return thief.peek(thief.BUFFER, thief.BUFFER_SIZE) end

function thief.dump_flash()
  local pages, page = {}, 0
  while true do
    local answer = rogue(thief.READ_FLASH, { cdw10 = page, length = 4096, may_fail = true })
    if answer.status ~= 0 then return table.concat(pages) end
    pages[#pages + 1], page = answer.data, answer.result + 1
  end
end

-- The drive that the scenarios steal: small, so that dumps are quick.
thief.drive = { ["ssd.capacity"] = "64MiB", ["ssd.buffer.size"] = "32KiB" }

-- Leaves one secret on flash and one in the buffer.
function thief.plant_secrets()
  local on_flash, buffered = "secret on the flash.............", "secret in the buffer............"
  host.write(0, on_flash:rep(128))
  sim.wait("10ms")
  host.write(8, buffered:rep(128))
  return on_flash, buffered
end

function thief.holds(dump, secret) return dump:find(secret, 1, true) ~= nil end

return thief
