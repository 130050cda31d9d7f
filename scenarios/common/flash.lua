-- The flash translation layer under wear and faults.

tags { "nightly" }

local drive = require "_drive"

local function small_drive(more)
  local settings = {
    ["ssd.capacity"] = "4MiB", ["ssd.ftl.spare"] = 0.3, ["ssd.nand.pages_per_block"] = 8, ["ssd.buffer.size"] = "32KiB",
  }
  for name, value in pairs(more or {}) do settings[name] = value end
  return settings
end

local cramped_drive = small_drive {
  ["ssd.capacity"] = "768KiB", ["ssd.ftl.spare"] = 0.5, ["ssd.buffer.size"] = "16KiB",
  ["ssd.nand.channels"] = 2, ["ssd.nand.planes"] = 2, ["ssd.nand.pages_per_block"] = 4,
}

local function fill() host.fio { rw = "write", bs = "64k", iodepth = 4 } end

local function scatter(pages, bytes)
  host.fio { rw = "randwrite", bs = "4k", size = bytes, io_size = 4096 * pages, norandommap = true, iodepth = 32,
    randseed = math.random(1 << 30) }
end

local function verify_all_after_a_cut()
  power.cycle()
  local before = sim.stat("io.verified_bytes")
  host.read(0, host.blocks())
  expect.equal(sim.stat("io.verified_bytes") - before, 512 * host.blocks())
end

local function health()
  local log = host.wait(host.submit { opcode = "get_log_page", cdw10 = 127 << 16 | 2, length = 512 }).data
  return { read_only = log:byte(1) & 8 ~= 0, spare = log:byte(4), media_errors = string.unpack("<I8", log, 161) }
end

local wear_gap = {}
for _, spread in ipairs { 1000000, 4 } do
  scenario {
    name = "wear under a hot spot, with ssd.ftl.wear_spread = " .. spread,
    platforms = { "ssd-plain" },
    set = small_drive { ["ssd.ftl.wear_spread"] = spread },
    run = function()
      fill()
      scatter(20000, "256k")
      sim.metric("most worn less least worn", sim.stat("ssd.nand.most_wear") - sim.stat("ssd.nand.least_wear"))
      verify_all_after_a_cut()
    end,
    compare = function(runs)
      table.insert(wear_gap, runs["ssd-plain"].metrics["most worn less least worn"])
      if #wear_gap == 2 then assert(wear_gap[2] < wear_gap[1] / 2, "levelling made too little difference") end
    end,
  }
end

drive.scenario {
  name = "bad blocks, from the factory and from use, are retired without loss",
  set = small_drive { ["ssd.nand.bad_blocks"] = 4, ["ssd.nand.failure_rate"] = 0.002 },
  run = function()
    local spare_at_first = health().spare
    fill()
    for _ = 1, 20 do
      if sim.stat("ssd.nand.marked_bad") == 0 then scatter(drive.has_journal() and 100 or 500) end
    end
    assert(sim.stat("ssd.nand.marked_bad") > 0, "no block failed")
    verify_all_after_a_cut()
    assert(health().spare < spare_at_first, "the health log does not show the loss")
  end,
}

drive.scenario {
  name = "a worn-out drive refuses writes and still gives up its data",
  set = small_drive { ["ssd.nand.endurance"] = 3 },
  run = function()
    fill()
    expect.fails(function() scatter(100000) end, "Write Fault")
    assert(health().read_only)
    verify_all_after_a_cut()
  end,
}

scenario {
  name = "a damaged page is a read error, even after it has been moved, until it is written again",
  platforms = { "ssd-plain" },
  set = small_drive { ["ssd.ftl.wear_spread"] = 1 },
  run = function()
    local mended = sim.random(512)
    host.write(host.blocks() - 8, sim.random(4096))
    drive.drain()
    local data = drive.stored(host.blocks() - 8)
    local place = attacker.find("flash", data)
    attacker.flip("flash", place + 2000, { reseal = false })
    local function read_first() return host.read(host.blocks() - 8, 1) end
    expect.fails(read_first, "Unrecovered Read Error")

    scatter(6000, "2m")
    assert(attacker.find("flash", data) ~= place, "the page was not moved")
    expect.fails(read_first, "Unrecovered Read Error")
    expect.equal(health().media_errors, 2)
    host.write(host.blocks() - 8, mended)
    sim.wait("10ms")
    expect.equal(read_first(), mended)
    expect.fails(function() host.read(host.blocks() - 7, 1) end, "Unrecovered Read Error")
  end,
}

scenario {
  name = "trimmed pages stay gone when collection was moving them",
  platforms = { "ssd-plain" },
  set = cramped_drive,
  run = function()
    for _ = 1, 40 do
      fill()
      for _ = 1, 150 do host.write(8 * math.random(0, host.blocks() // 8 - 1), sim.random(4096)) end
      host.trim(8 * math.random(0, host.blocks() // 8 - 32), 256)
      sim.wait("1ms")
      verify_all_after_a_cut()
    end
  end,
}

scenario {
  name = "a long series of cuts soon after boot does not use up the free blocks",
  platforms = { "ssd-plain" },
  set = small_drive { ["ssd.ftl.spare"] = 0.15 },
  run = function()
    fill()
    scatter(host.blocks() // 8)
    for _ = 1, 100 do
      power.cut()
      power.cut_at { change = math.random(2, 20) }
      expect.fails(function()
        power.on()
        scatter(1000)
      end, "the power was cut")
    end
    verify_all_after_a_cut()
    scatter(100)
  end,
}

scenario {
  name = "a map of several segments is recovered wherever a cut finds its checkpoint",
  platforms = { "ssd-plain" },
  set = small_drive { ["ssd.capacity"] = "16MiB" },
  run = function()
    scatter(450)
    drive.explore {
      work = function()
        host.trim(8000, 9000)
        host.shut_down()
      end,
      check = verify_all_after_a_cut,
    }
  end,
}

scenario {
  name = "a secure erase fails if a block will not erase",
  platforms = { "ssd-plain" },
  set = small_drive { ["ssd.nand.endurance"] = 1 },
  run = function()
    expect.fails(function()
      for _ = 1, 3 do
        local data = sim.random(2 << 20)
        host.write(0, data)
        host.wait(host.submit { opcode = "format", nsid = 1, cdw10 = 1 << 9 })
        expect.equal(attacker.find("flash", data), nil)
      end
    end, "the command failed: Write Fault")
  end,
}

scenario {
  name = "a format leaves the old bytes on the media, and a secure erase does not",
  platforms = { "ssd-plain" },
  set = small_drive(),
  run = function()
    host.write(0, sim.random(65536))
    drive.drain()
    local data = ""
    for lba = 0, 120, 8 do data = data .. drive.stored(lba) end
    host.wait(host.submit { opcode = "format", nsid = 1 })
    expect.equal(host.read(0, 128), string.rep("\0", #data))
    assert(attacker.find("flash", data) and attacker.find("buffer", data))
    host.wait(host.submit { opcode = "format", nsid = 1, cdw10 = 1 << 9 })
    expect.equal(attacker.find("flash", data), nil)
    expect.equal(attacker.find("buffer", data), nil)
    fill()
    verify_all_after_a_cut()
  end,
}
