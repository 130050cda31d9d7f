-- The block layers that the host's own cores compute: what they hide, what they notice, and what they let through.

tags { "nightly" }

local rig = require "_rig"

local CRYPT, INTEGRITY = "crypt", "crypt-integrity"
local BOTH = { CRYPT, INTEGRITY }
local READ_ERROR, zeros, sector, stored = rig.READ_ERROR, rig.zeros, rig.sector, rig.stored

local TINY = {
  ["ssd.capacity"] = "768KiB", ["ssd.ftl.spare"] = 0.5, ["ssd.buffer.size"] = "16KiB",
  ["ssd.nand.channels"] = 2, ["ssd.nand.planes"] = 2, ["ssd.nand.pages_per_block"] = 4,
}
local SMALL = { ["ssd.capacity"] = "16MiB", ["ssd.ftl.spare"] = 0.3, ["ssd.nand.pages_per_block"] = 8 }

-- Declares a scenario for each of the layers. The settings are a list of tables, of which the later ones win.
local function on(layers, name, settings, run)
  for _, layer in ipairs(layers) do
    local set = { ["host.block_layer"] = layer }
    for _, more in ipairs(settings) do
      for key, value in pairs(more) do set[key] = value end
    end
    scenario { name = layer .. ": " .. name, platforms = { "ssd-plain" }, set = set, run = function() run(layer) end }
  end
end

-- Afterwards the journal has been replayed, no tag is cached, and all is on the flash.
local function settle()
  power.cycle()
  sim.wait("50ms")
end

local function overhear(end_of_link, work)
  local heard = rig.overhear(end_of_link, work)
  for index, transfer in ipairs(heard) do heard[index] = transfer.bytes end
  return heard
end

-- Makes the drive seem to hold `forged` where it holds `real`.
local function substitute(real, forged)
  attacker.tap("pcie", function(bytes, towards)
    local first, last = bytes:find(real, 1, true)
    if towards == "host" and first then return bytes:sub(1, first - 1) .. forged .. bytes:sub(last + 1) end
  end)
end

local function expect_all_verified()
  sim.measure()
  host.read(0, host.blocks())
  expect.equal(sim.stat("io.verified_bytes"), 512 * host.blocks())
end

on({ "none", CRYPT, INTEGRITY }, "plaintext reaches the link and the drive only without a layer", { SMALL },
  function(layer)
    local secret = "sixteen of these"
    local data = secret:rep(32 * 40)
    local sent = table.concat(overhear("drive", function()
      host.write(3, data)
      settle()
    end))
    local received = table.concat(overhear("host", function() expect.equal(host.read(3, 40), data) end))
    local exposed = layer == "none"
    assert(#sent >= #data and #received >= #data, "the tap missed the data")
    expect.equal(sent:find(secret, 1, true) ~= nil, exposed, "towards the drive")
    expect.equal(received:find(secret, 1, true) ~= nil, exposed, "towards the host")
    expect.equal(attacker.find("flash", secret) ~= nil, exposed, "on the flash")
    expect.equal(attacker.find("buffer", secret) ~= nil, exposed, "in the buffer")
  end)

on(BOTH, "equal sectors look alike only in the same place", { SMALL, { ["ssd.namespaces"] = 2 } }, function()
  local data = sim.random(512):rep(8)
  for nsid = 1, 2 do host.write(0, data, { nsid = nsid }) end
  settle()
  local first = stored(0)
  assert(sector(first, 0) ~= sector(first, 1), "two sectors share a tweak")
  assert(sector(first, 0) ~= sector(stored(0, { nsid = 2 }), 0), "two namespaces share a tweak")
  host.write(0, data)
  settle()
  expect.equal(stored(0), first)
end)

on(BOTH, "a flipped bit garbles sixteen bytes, or fails its sector until that is rewritten", { SMALL }, function(layer)
  local data = sim.random(4096)
  host.write(8, data)
  settle()
  local ciphertext = sector(stored(8), 2)
  attacker.flip("flash", attacker.find("flash", ciphertext) + 40)
  if layer == CRYPT then
    local found, right = host.read(10, 1), sector(data, 2)
    assert(found:sub(33, 48) ~= right:sub(33, 48), "the flip had no effect")
    expect.equal(found:sub(1, 32) .. found:sub(49), right:sub(1, 32) .. right:sub(49))
  else
    expect.fails(function() host.read(8, 8) end, READ_ERROR)
    expect.equal(host.read(11, 5), data:sub(3 * 512 + 1))
  end
  host.write(10, sector(data, 2))
  expect.equal(host.read(8, 8), data)
end)

on(BOTH, "a sector in another's place is noise, or an error", { SMALL }, function(layer)
  local data = sim.random(4096)
  host.write(0, data)
  settle()
  local page = stored(0)
  substitute(sector(page, 0), sector(page, 1))
  if layer == CRYPT then
    local found = host.read(0, 1)
    assert(found ~= sector(data, 0) and found ~= sector(data, 1))
  else
    expect.fails(function() host.read(0, 1) end, READ_ERROR)
  end
end)

on(BOTH, "an earlier copy of the drive passes unnoticed", { SMALL }, function()
  local old = sim.random(4096)
  host.write(0, old)
  settle()
  power.cut()
  local flash, buffer = attacker.snapshot("flash"), attacker.snapshot("buffer")
  power.on()
  host.write(0, sim.random(4096))
  settle()
  power.cut()
  attacker.restore(flash)
  attacker.restore(buffer)
  power.on()
  expect.equal(host.read(0, 8), old)
  expect.equal(sim.stat("scoreboard.findings"), 1)
end)

on(BOTH, "without the keys there is no I/O", { SMALL }, function()
  local data = sim.random(4096)
  host.write(0, data)
  attacker.steal()
  power.on()
  expect.fails(function() host.read(0, 8) end, "Access Denied")
  expect.fails(function() host.write(0, data) end, "Access Denied")
  owner.remember()
  settle()
  expect.equal(host.read(0, 8), data)
end)

on(BOTH, "a command whose data the layer cannot see is refused", { SMALL }, function()
  for _, command in ipairs {
    { opcode = "write", lba = 0, blocks = 1, prp1 = 0x80000000 },
    { opcode = "read", lba = 0, blocks = 2, length = 512 },
    { opcode = "dataset_management", cdw10 = 1, cdw11 = 4, length = 16 },
  } do
    expect.fails(function() host.wait(host.submit(command)) end, "Invalid Field")
  end
  expect.fails(function() host.wait(host.submit { opcode = 0x05, data = zeros(1) }) end, "Invalid Command Opcode")
  expect.fails(function() host.write(host.blocks() - 300, sim.random(512 * 301)) end, "LBA Out of Range")
  expect.equal(host.read(host.blocks() - 300, 300), zeros(300))
end)

on(BOTH, "the longest command works at any alignment", { SMALL }, function()
  local data = sim.random(4 << 20)
  host.wait(host.submit { opcode = "write", lba = 5, data = data, data_offset = 4092 })
  expect.equal(host.wait(host.submit { opcode = "read", lba = 5, blocks = 8192, data_offset = 12 }).data, data)
end)

on(BOTH, "eight harts with full queues read what is being rewritten, trimmed and reset",
  { SMALL, { ["host.harts"] = 8, ["host.load_reads"] = true } }, function()
    local commands = {}
    local function flood(count)
      for index = 1, count do
        local blocks, kind = math.random(1, 3), math.random(20)
        local command = { opcode = "read", lba = math.random(0, 300), blocks = blocks, hart = index % 8 }
        command.may_fail = true
        if kind == 1 then
          command.opcode = "write_zeroes"
        elseif kind <= 10 then
          command.opcode, command.data = "write", sim.random(512 * blocks)
        end
        commands[index] = host.submit(command)
      end
    end
    local function statuses()
      local counts = {}
      for index, command in ipairs(commands) do
        local status = host.wait(command).status
        counts[status], commands[index] = (counts[status] or 0) + 1, nil
      end
      return counts
    end
    flood(2400)
    expect.equal(statuses(), { [0] = 2400 })
    expect.equal(sim.stat("io.verified_bytes"), sim.stat("io.read_bytes"))

    flood(800)
    sim.wait("2ms")
    host.reset()
    local counts = statuses()
    assert(counts[0] and counts[0x371], "the reset missed the commands")
    expect.equal(counts[0] + counts[0x371], 800)
    host.read(0, 304)
    settle()
    sim.measure()
    host.read(0, 304)
    expect.equal(sim.stat("io.verified_bytes"), 512 * 304)
  end)

on(BOTH, "each hart does its own cryptography", { { ["host.harts"] = 4, ["host.clock"] = "100MHz" } }, function()
  local function time_to_read(harts)
    local start = sim.now()
    for hart = 0, 3 do host.submit { opcode = "read", lba = 0, blocks = 64, hart = hart % harts } end
    host.wait()
    return sim.now() - start
  end
  host.write(0, sim.random(512 * 64))
  local alone, together = time_to_read(1), time_to_read(4)
  assert(together < alone / 2, ("%d ns on four harts, and %d on one"):format(together, alone))
end)

on({ "none", CRYPT, INTEGRITY }, "with host.load_reads, the reading hart loads each line",
  { { ["host.harts"] = 2, ["host.load_reads"] = true } }, function()
    local function instructions(blocks)
      sim.measure()
      expect.equal(host.read(0, blocks, { hart = 1 }), zeros(blocks))
      return sim.stat("host.instructions")
    end
    assert(instructions(256) - instructions(8) > 3 * 8 * (256 - 8), "too few instructions for a loop over the lines")
    local job = host.fio { rw = "randrw", bs = "512", size = "64k", numjobs = 2, iodepth = 32 }
    expect.equal(job["io.verified_bytes"], job["io.read_bytes"])
  end)

on({ INTEGRITY }, "a write goes to the journal at once, and to its place with its tags later", { SMALL }, function()
  local function sectors_sent(work) return #table.concat(overhear("drive", work)) // 512 end
  local data = sim.random(4096)
  expect.equal(sectors_sent(function() host.write(0, data) end), 1 + 9, "the superblock, and a section")
  expect.equal(sectors_sent(function() host.write(0, data) end), 9, "a section")
  expect.equal(#overhear("host", function() host.read(0, 8) end), 0, "the journal's copy in memory serves the read")
  expect.equal(sectors_sent(host.shut_down), 8 + 8 + 1, "the data once, a page of tags, and the superblock")
end)

on({ INTEGRITY }, "the last blocks of a 512 GB drive cost no more than the first", { { ["ssd.capacity"] = "512GB" } },
  function()
    local last, data = host.blocks() - 8, sim.random(4096)
    host.write(last, data)
    settle()
    expect.equal(host.read(last, 8), data)
    host.trim(1, host.blocks() - 2)
    expect.equal(host.read(last, 8), zeros(7) .. sector(data, 7))
    assert(sim.stat("ssd.nand.programs") < 50, "the layer initialised the drive")
  end)

on({ INTEGRITY }, "a damaged tag fails its sector, and a cleared one brings back zeros", { SMALL }, function()
  local data = sim.random(4096)
  host.write(0, data)
  local tags = table.concat(overhear("drive", function() host.write(0, data) end)):sub(81, 80 + 256)
  settle()
  settle()
  substitute(tags:sub(1, 64), sim.random(32) .. string.rep("\0", 32))
  expect.fails(function() host.read(0, 1) end, READ_ERROR)
  expect.equal(host.read(1, 7), zeros(1) .. data:sub(1025))
end)

on({ INTEGRITY }, "damage to data in the journal is an error after the replay, not a lost write", { SMALL }, function()
  local data = sim.random(8192)
  host.write(16, data)
  local section = table.concat(overhear("drive", function() host.write(0, data) end))
  sim.wait("50ms")
  power.cut()
  attacker.flip("flash", attacker.find("flash", sector(section, 1)) + 100)
  power.on()
  expect.fails(function() host.read(0, 1) end, READ_ERROR)
  expect.equal(host.read(1, 15), data:sub(513))
end)

on({ INTEGRITY }, "sections beyond a torn one stay lost when new ones fill the gap", { SMALL }, function()
  host.write(64, sim.random(4096))
  local sections = table.concat(overhear("drive", function() host.write(0, sim.random(3 * 4096)) end))
  sim.wait("50ms")
  power.cut()
  attacker.flip("flash", attacker.find("flash", sector(sections, 1)) + 511)
  power.on()
  expect.equal(host.read(0, 24), zeros(24))
  local data = sim.random(4096)
  host.write(8, data)
  settle()
  expect.equal(host.read(0, 24), zeros(8) .. data .. zeros(8))
end)

on({ INTEGRITY }, "a slow read raises no false alarm when a write-back changes its tags",
  { SMALL, { ["host.harts"] = 2 } }, function()
    host.write(0, sim.random(1 << 20))
    settle()
    sim.measure()
    local read = host.submit { opcode = "read", lba = 0, blocks = 2048, hart = 1 }
    sim.wait("12ms") -- The data have come, and the hart has checked only the first of them.
    host.write(2040, sim.random(4096))
    host.write(4096, sim.random(60 * 4096))
    host.wait(read)
    expect.equal(sim.stat("io.verified_bytes"), 1 << 20)
  end)

on({ INTEGRITY }, "a forged superblock, or one of another version, stops I/O until a format", { SMALL }, function()
  local data = sim.random(4096)
  for offset, message in pairs { [8] = "0x10a", [24] = READ_ERROR } do
    host.write(0, data)
    local sent = overhear("drive", settle)
    local superblock = sent[#sent]
    expect.equal({ string.unpack("<c8I4", superblock) }, { "COFFERCI", 1, 13 })
    power.cut()
    attacker.flip("flash", attacker.find("flash", superblock) + offset)
    power.on()
    expect.fails(function() host.read(0, 8) end, message)
    expect.fails(function() host.write(0, data) end, message)
    host.wait(host.submit { opcode = "format", nsid = 1 })
    expect.equal(host.read(0, 8), zeros(8))
  end
end)

on({ INTEGRITY }, "a worn-out drive is read through a journal that cannot be replayed",
  { TINY, { ["ssd.nand.endurance"] = 4 } }, function()
    expect.fails(function()
      while true do host.write(math.random(0, host.blocks() - 12), sim.random(512 * math.random(12))) end
    end, "Write Fault")
    for _ = 1, 2 do
      expect_all_verified()
      expect.fails(function() host.write(0, sim.random(65536)) end, "Write Fault")
      settle()
    end
  end)

-- The journal has eight sections here, so these commands take it round twice. The scoreboard judges each recovery.
local function overlapping_commands()
  for round = 1, 3 do
    for hart = 0, 3 do
      local data = sim.random(512 * math.random(1, 10))
      host.submit { opcode = "write", lba = math.random(110, 140), data = data, hart = hart, fua = hart == round }
    end
    if round == 2 then host.submit { opcode = "write_zeroes", lba = 120, blocks = 12 } end
    host.wait()
  end
end

local function expect_sound()
  sim.measure()
  host.read(104, 48)
  expect.equal(sim.stat("io.verified_bytes"), 512 * 48)
end

for _, buffer in ipairs { "nonvolatile", "volatile" } do
  local settings = { TINY, { ["host.harts"] = 4, ["ssd.buffer.kind"] = buffer } }

  on({ INTEGRITY }, "no cut parts data from tags, with a " .. buffer .. " buffer", settings, function()
    overlapping_commands()
    local points = power.explore {
      work = overlapping_commands,
      check = function()
        expect_sound()
        -- The recovered journal must go on working, and must not change its mind at the next boot.
        host.write(0, sim.random(512), { fua = true })
        power.cycle()
        expect_sound()
      end,
    }
    assert(points > 50, points .. " points are too few for a write-back")
  end)

  on({ INTEGRITY }, "a replay may be cut at any point, with a " .. buffer .. " buffer", settings, function()
    overlapping_commands()
    settle()
    for lba = 121, 129, 8 do host.write(lba, sim.random(512 * 4), { fua = true }) end
    power.cut()
    local points = power.explore { work = power.on, check = expect_sound }
    assert(points > 5, points .. " points are too few for a replay")
  end)
end
