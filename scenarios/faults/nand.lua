-- Flash that fails to program, to erase or to give back what it holds.

tags { "nightly" }

local rig = require "_rig"

scenario {
  name = "programs that fail are repeated elsewhere, and their blocks retired",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local before, spare = rig.store(0, 4), rig.health().spare
    fault.nand("program", { skip = 2, count = 3 })
    local during = rig.store(64, 32)
    rig.drain()
    expect.equal(sim.stat("ssd.nand.failures"), 3)
    assert(rig.health().spare < spare, "the health log does not show the loss")
    rig.expect_lasting { [0] = before, [64] = during }
  end,
}

scenario {
  name = "blocks that fail to erase are retired",
  platforms = rig.PLATFORMS,
  set = rig.small { ["ssd.capacity"] = "2MiB" },
  run = function()
    local before = rig.store(0, 4)
    local last
    fault.nand("erase", { skip = 1, count = 2 })
    repeat last = rig.store(64, 16) until fault.pending() == 0
    rig.drain()
    expect.equal({ sim.stat("ssd.nand.failures"), sim.stat("ssd.nand.marked_bad") }, { 2, 2 })
    rig.expect_lasting { [0] = before, [64] = last }
  end,
}

scenario {
  name = "a drive on which every program fails refuses writes, and keeps what it acknowledged",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local contents = { [0] = rig.store(0, 4) }
    rig.rest()
    fault.nand("program", { count = 1000000 })
    expect.fails(function()
      for page = 8, 64 do contents[8 * page] = rig.store(8 * page, 1) end
    end, "Write Fault")
    fault.clear()
    rig.expect_lasting(contents)
  end,
}

scenario {
  name = "a misread is retried, and one that outlasts the retries is an error that passes",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local data = rig.store(0, 1)
    rig.rest()
    local function read() return host.wait(host.submit { opcode = "read", lba = 0, blocks = 8 }) end
    read()
    local usual = read().latency
    fault.nand("read", { count = 3 })
    local retried = read()
    expect.equal({ retried.data, sim.stat("ssd.nand.retries") }, { data, 3 })
    assert(retried.latency > usual + 3 * 1930, "the retries took no time")
    fault.nand("read", { count = 4 })
    expect.fails(read, rig.READ_ERROR)
    expect.equal(rig.health().media_errors, 1)
    rig.expect_lasting { [0] = data }
  end,
}

for name, damage in pairs {
  ["a page that has decayed"] = function() fault.nand("read", { permanent = true }) end,
  ["a bit error in a page's data"] = function() fault.flip("flash", attacker.find("flash", rig.stored(64)) + 700) end,
} do
  scenario {
    name = name .. " is a read error until it is written again",
    platforms = name:find("bit") and { "ssd-plain", "nvme-crypt", "dshield" } or rig.PLATFORMS,
    set = rig.small(),
    run = function()
      local other = rig.store(0, 8)
      rig.store(64, 1)
      rig.rest()
      local function read() host.read(64, 8) end
      read()
      damage()
      expect.fails(read, rig.READ_ERROR)
      power.cycle()
      expect.fails(read, rig.READ_ERROR)
      rig.expect_lasting { [0] = other, [64] = rig.store(64, 1) }
    end,
  }
end

scenario {
  name = "no wrong byte beside a page's data brings an older version back",
  platforms = { "ssd-plain" },
  set = rig.small { ["ssd.nand.channels"] = 1, ["ssd.nand.planes"] = 1 },
  run = function()
    local FLASH_PAGE, DATA_CHECK = 4140, 4100
    local data, place
    repeat -- until it is the first of a block, which bears the bad-block mark
      data = rig.store(0, 1)
      rig.drain()
      place = attacker.find("flash", data)
    until place % (8 * FLASH_PAGE) == 0
    for offset = 4096, FLASH_PAGE - 1 do
      local bits = math.random(255)
      fault.flip("flash", place + offset, { bits = bits })
      power.cycle()
      if offset // 4 == DATA_CHECK // 4 then
        expect.fails(function() host.read(0, 8) end, rig.READ_ERROR)
      else
        expect.equal(host.read(0, 8), data)
      end
      fault.flip("flash", place + offset, { bits = bits })
    end
  end,
}

scenario {
  name = "a stored map that cannot be read fails all I/O, for as long as that lasts",
  platforms = { "ssd-plain" },
  set = rig.small(),
  run = function()
    local data = rig.store(0, 4)
    host.shut_down()
    power.cut()
    fault.nand("read", { count = 1000 })
    power.on()
    fault.clear()
    expect.fails(function() host.read(0, 8) end, rig.READ_ERROR)
    power.cycle()
    rig.expect_lasting { [0] = data }
  end,
}
