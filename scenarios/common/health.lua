-- The health log (SMART) and the error log.

tags { "nightly" }

local drive = require "_drive"

local SMALL = { ["ssd.capacity"] = "16MiB", ["ssd.nand.pages_per_block"] = 8 }

local function log(id, length)
  local cdw10 = (length // 4 - 1) << 16 | id
  return host.wait(host.submit { opcode = "get_log_page", cdw10 = cdw10, length = length }).data
end

local function health()
  local page, counts = log(2, 512), {}
  for index, name in ipairs {
    "units_read", "units_written", "reads", "writes", "busy_minutes", "power_cycles", "hours", "unsafe_shutdowns",
    "media_errors", "errors",
  } do
    counts[name] = string.unpack("<I8", page, 17 + 16 * index)
  end
  return counts
end

local function last_error()
  local count, _, _, status, _, lba, nsid = string.unpack("<I8I2I2I2I2I8I4", log(1, 64))
  return { count = count, status = status >> 1 & 0x7ff, lba = lba, nsid = nsid }
end

local function read(lba, blocks)
  return host.wait(host.submit { opcode = "read", lba = lba, blocks = blocks, may_fail = true }).status
end

scenario {
  name = "no count of the health log goes back at a cut",
  platforms = { "ssd-plain", "fessd", "dshield" },
  set = SMALL,
  run = function()
    sim.wait("1h")
    host.write(0, sim.random(1 << 20))
    host.read(0, 2048)
    for _ = 1, 3 do read(host.blocks(), 8) end
    local before = health()
    expect.equal({ before.errors, before.hours }, { 3, 1 })
    power.cycle()
    local after = health()
    for name, count in pairs(before) do assert(after[name] >= count, name .. " went back") end
    expect.equal({ after.writes, after.errors }, { before.writes, 3 })
    read(host.blocks(), 8)
    expect.equal(last_error().count, 4)
  end,
}

scenario {
  name = "the controller is busy while an I/O command is outstanding, and not while it is idle",
  platforms = { "ssd-plain" },
  set = { ["ssd.capacity"] = "16MiB", ["ssd.nand.pages_per_block"] = 8, ["ssd.nand.read_time"] = "10ms" },
  run = function()
    host.write(0, sim.random(4096))
    for minutes = 0, 1 do -- 40 s each time
      sim.wait("100s")
      host.fio { rw = "read", bs = "4k", size = "4k", io_size = 4000 * 4096 }
      power.cycle()
      expect.equal(health().busy_minutes, minutes)
    end
  end,
}

scenario {
  name = "the error log names the first block that failed",
  platforms = { "ssd-plain", "dshield" },
  set = SMALL,
  run = function()
    host.write(800, sim.random(65536))
    drive.rest()
    for _, page in ipairs { 13, 10 } do
      fault.flip("flash", attacker.find("flash", drive.stored(800 + 8 * page)))
    end
    read(800, 128)
    expect.equal(last_error(), { count = 1, status = 0x281, lba = 880, nsid = 1 })
    host.write(880, sim.random(1024))
    read(803, 120)
    expect.equal(last_error().lba, 882)
    read(host.blocks() - 3, 8)
    expect.equal(last_error(), { count = 3, status = 0x080, lba = host.blocks(), nsid = 1 })
  end,
}

scenario {
  name = "a check of D-Shield's that fails is a media error, with an entry in the error log",
  platforms = { "dshield", "dshield-hyb" },
  set = SMALL,
  run = function()
    host.write(800, sim.random(4096))
    drive.rest()
    attacker.flip("flash", attacker.find("flash", drive.stored(800)) + 5 * 512)
    expect.fails(function() host.read(800, 8) end)
    local entry, counts = last_error(), health()
    expect.equal({ entry.status, entry.lba, entry.nsid }, { 0x281, 805, 1 })
    expect.equal({ counts.media_errors, counts.errors }, { entry.count, entry.count })
    power.cycle()
    expect.equal(health().media_errors, counts.media_errors)
  end,
}
