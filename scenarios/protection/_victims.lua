-- What an attacker goes after. A victim has two slots, 1 and 2, of a page each:
--
--   create()            makes them, if they need making
--   use(slot, bytes)    makes the bytes durable, and leaves the slot in use
--   write(slot, bytes)  also puts them to rest on the medium
--   read(slot)          as its owner
--   places(slot)        its data and then the metadata that vouch for them: { at, address, size }, which are where
--                       each is in the first of `media`, and what `tap` calls it. A transfer is at most `unit` bytes.
--   tap(towards, f)     f(bytes, address) sees each transfer towards the "host" or the "device", and may return others
--   drop_writes()       none arrives until untap()
--   pry(place)          what any software on the machine can read there
--   open_as(user)       reads slot 1 without its passphrase, if it has one
--   is_alarm(message)   whether an error is that of a failed check

local victims = { PAGE = 4096 }
local PAGE, LINE, SECTOR = victims.PAGE, 64, 512

local function has(message, text) return message:find(text, 1, true) ~= nil end

local function hardware_has_objected() return sim.stat("scoreboard.alarms") > 0 end

-- Blocks

local blocks = {
  media = { "flash", "buffer" },
  unit = PAGE,
  has_firmware = true,
  set = {
    ["ssd.capacity"] = "4MiB", ["ssd.nand.channels"] = 2, ["ssd.nand.pages_per_block"] = 8,
    ["ssd.buffer.size"] = "32KiB", ["host.harts"] = 1,
  },
}
victims.blocks = blocks

-- Under different metadata, and at the same place within them.
local LBAS, UNUSED_LBA = { 1024, 3072 }, 6144
local WRITE, READ = 1, 2

function blocks.create() end

function blocks.use(slot, bytes) host.write(LBAS[slot], bytes) end

function blocks.write(slot, bytes)
  blocks.use(slot, bytes)
  host.shut_down()
end

function blocks.read(slot) return host.read(LBAS[slot], PAGE // SECTOR) end

function blocks.pry() return blocks.read(1) end

function blocks.untap() attacker.tap("pcie", nil) end

-- A read or a write that the drive fetches. Its address is its namespace and, below that, its offset there.
local function command_in(bytes, towards)
  if towards ~= "drive" or #bytes ~= 64 then return nil end
  local opcode, nsid, buffer, lba, last = string.unpack("<Bxxx I4 xxxxxxxx xxxxxxxx I8 xxxxxxxx I8 I2", bytes)
  if nsid == 0 or opcode ~= WRITE and opcode ~= READ then return nil end
  return { opcode = opcode, buffer = buffer, address = nsid << 48 | lba * SECTOR, size = (last + 1) * SECTOR }
end

function blocks.tap(wanted, meddle)
  local addresses = {}
  attacker.tap("pcie", function(bytes, towards, buffer)
    local command = command_in(bytes, towards)
    if command then
      addresses[command.buffer] = command.address
    elseif addresses[buffer] and #bytes % SECTOR == 0 and (towards == "host") == (wanted == "host") then
      return meddle(bytes, addresses[buffer])
    end
  end)
end

-- The link loses nothing, so the drive is told to put each write where nobody will look.
function blocks.drop_writes()
  attacker.tap("pcie", function(bytes, towards)
    local command = command_in(bytes, towards)
    if not command or command.opcode ~= WRITE then return nil end
    return bytes:sub(1, 4) .. string.pack("<I4", 1) .. bytes:sub(9, 40) .. string.pack("<I8", UNUSED_LBA)
      .. bytes:sub(49)
  end)
end

local function commands_of_read(slot)
  local commands = {}
  attacker.tap("pcie", function(bytes, towards) commands[#commands + 1] = command_in(bytes, towards) end)
  blocks.read(slot)
  blocks.untap()
  return commands
end

-- Where the newest copy of each logical page is, from the spare areas: `struct spare` of firmware/abi/ssd_media.h.
local function map_of_flash()
  local FLASH_PAGE, SPARE = 4140, 4108
  local map, newest = {}, {}
  for at = 0, math.maxinteger, FLASH_PAGE do
    local exists, spare = pcall(attacker.read, "flash", at + SPARE, 32)
    if not exists then return map end
    local sequence, logical = string.unpack("<I6", spare), string.unpack("<I4", spare, 25)
    if sequence > (newest[logical] or 0) then map[logical], newest[logical] = at, sequence end
  end
end

-- A first read fetches the metadata too, and a second only the data. D-Shield's namespace follows the host's.
function blocks.places(slot)
  power.cycle()
  local all, places = commands_of_read(slot), commands_of_read(slot)
  expect.equal(#places, 1, "commands of a second read")
  for _, command in ipairs(all) do
    if command.address ~= places[1].address then places[#places + 1] = command end
  end
  local map = map_of_flash()
  for _, place in ipairs(places) do
    local offset = place.address % (1 << 48) + ((place.address >> 48) - 1) * host.blocks() * SECTOR
    place.at = assert(map[offset // PAGE], "a block that was read is not on the flash") + offset % PAGE
  end
  return places
end

function blocks.is_alarm(message)
  return (has(message, "Unrecovered Read Error") or has(message, "bus error"))
    and (hardware_has_objected() or sim.parameter("host.block_layer") == "crypt-integrity")
end

-- In persistent memory

-- `ranges(slot)` gives the { offset, size } of what software stores. The hardware's metadata are added to those.
local function in_memory(victim, ranges)
  victim.media, victim.unit, victim.is_in_memory = { "nvdimm" }, LINE, true
  victim.set = {
    ["host.harts"] = 1, ["host.cache.l2.size"] = "64KiB", ["host.cache.l3.size"] = "256KiB",
    ["host.files.kdf_rounds"] = 2,
  }

  function victim.places(slot)
    local places = {}
    local function add(offset, size)
      local first = offset - offset % LINE
      places[#places + 1] = { at = first, address = first, size = math.max(size, LINE) }
    end
    for _, range in ipairs(ranges(slot)) do
      local offset, size = table.unpack(range)
      local metadata = attacker.locate(offset)
      add(offset, size)
      add(metadata.mac, size // 8)
      add(metadata.counters, LINE)
      if metadata.file_counters then add(metadata.file_counters, LINE) end
    end
    return places
  end

  function victim.tap(wanted, meddle)
    attacker.tap("memory", function(bytes, towards, address)
      if #bytes >= LINE and (towards == "host") == (wanted == "host") then return meddle(bytes, address) end
    end)
  end

  function victim.drop_writes() victim.tap("device", function() return false end) end

  -- Writes are posted, so the last are still on their way.
  function victim.untap()
    sim.wait("100us")
    attacker.tap("memory", nil)
  end

  function victim.pry(place) return pmem.load(place.at, place.size) end

  function victim.is_alarm(message)
    return (has(message, "bus error") or has(message, "was tampered with")) and hardware_has_objected()
      or has(message, "fails its integrity check")
  end

  return victim
end

local OFFSETS = { 5 << 30, (5 << 30) + PAGE }

local memory = in_memory({}, function(slot) return { { OFFSETS[slot], PAGE } } end)
victims.memory = memory

function memory.create() end

function memory.use(slot, bytes)
  pmem.store(OFFSETS[slot], bytes)
  pmem.persist(OFFSETS[slot], #bytes)
end

memory.write = memory.use

function memory.read(slot) return pmem.load(OFFSETS[slot], PAGE) end

-- Its owner has been careless with the mode of the file, and of the object.
local PATH, PASSPHRASE, MODE = "/ledger", "owner", { mode = "666" }

local files = in_memory({}, function(slot) return { { file.stat(PATH).pages[slot], PAGE } } end)
victims.files = files

function files.create() file.write(PATH, 0, string.rep("\0", 2 * PAGE), PASSPHRASE, MODE) end

function files.use(slot, bytes)
  local opened = file.open(PATH, PASSPHRASE)
  opened:store((slot - 1) * PAGE, bytes)
  opened:sync()
  return opened
end

function files.write(slot, bytes) files.use(slot, bytes):close() end

function files.read(slot) return file.read(PATH, (slot - 1) * PAGE, PAGE, PASSPHRASE) end

function files.open_as(user) return file.read(PATH, 0, PAGE, "guess", { user = user }) end

-- The slots are eight pages apart, so that their records and tags are at the same places in different lines.
local NAME, STRIDE = "ledger", 8 * PAGE

local objects = in_memory({}, function(slot)
  local page = pmo.locate(NAME, (slot - 1) * STRIDE)
  return { { page.primary, PAGE }, { page.record, 8 }, { page.tag, 16 } }
end)
victims.objects = objects

function objects.create() pmo.create(NAME, STRIDE + PAGE, PASSPHRASE, MODE) end

function objects.use(slot, bytes)
  local object = pmo.attach(NAME, PASSPHRASE)
  object:store((slot - 1) * STRIDE, bytes)
  object:psync()
  return object
end

function objects.write(slot, bytes) objects.use(slot, bytes):detach() end

local function load_object(slot, key, user)
  local object = pmo.attach(NAME, key, { read_only = true, user = user })
  local bytes = object:load((slot - 1) * STRIDE, PAGE)
  object:detach()
  return bytes
end

function objects.read(slot) return load_object(slot, PASSPHRASE) end

function objects.open_as(user) return load_object(1, "guess", user) end

return victims
