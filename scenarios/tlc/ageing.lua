-- Cells that wear and leak, and what the firmware does about it.

local drives = require "_drives"

local function fill()
  host.write(0, sim.random(512 * host.blocks()))
  sim.wait "200ms"
end

scenario {
  name = "data that nobody reads are refreshed in time, if the drive is switched on now and then",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.TINY, { ["ftl.slc_cache"] = 0, ["nand.rber.retention"] = 0.07 }),
  run = function()
    fill()
    for _ = 1, 3 do
      power.cut()
      fault.bake(365)
      power.on()
      sim.measure()
      sim.wait "1s"
      assert(sim.stat "ssd.nand.erases" > 0, "nothing was refreshed")
    end
    drives.verify_all()

    fault.bake(3 * 365)
    expect.fails(function() host.read(0, 8) end, "Unrecovered Read Error")
  end,
}

scenario {
  name = "a block is refreshed before reads have disturbed it beyond correction",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.TINY, { ["ftl.slc_cache"] = 0, ["nand.rber.disturb"] = 100 }),
  run = function()
    fill()
    sim.measure()
    for _ = 1, 1000 do host.read(0, 8) end -- 200 would be enough to spoil its block.
    assert(sim.stat "ssd.nand.erases" >= 5, "it was not refreshed")
    drives.verify_all()
  end,
}

local function percentage_used()
  local health = host.wait(host.submit { opcode = "get_log_page", cdw10 = 127 << 16 | 2, length = 512 }).data
  return health:byte(6)
end

scenario {
  name = "erase counts outlast a restart, though every block was erased",
  platforms = { "ssd-plain", "tlc-plain" },
  set = drives.settings(drives.TINY, {
    ["nand.cell"] = "tlc", ["nand.plane_rule"] = "same-page", ["nand.endurance"] = 100,
  }),
  run = function()
    for _ = 1, 12 do
      fill()
      host.wait(host.submit { opcode = "format", nsid = 1, cdw10 = 1 << 9 })
      host.shut_down()
      power.cycle()
    end
    assert(sim.stat "ssd.nand.most_wear" >= 5, "there is too little wear to tell")
    expect.equal(percentage_used(), sim.stat "ssd.nand.most_wear")
  end,
}

scenario {
  name = "keeping what collection moves apart from the host's writes lowers write amplification",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.SMALL, { capacity = "192MiB", ["ftl.spare"] = 0.3, ["ftl.slc_cache"] = 0 }),
  sweep = { ["ssd.ftl.streams"] = { 1, 2 } },
  run = function()
    host.precondition "steady"
    for _ = 1, 2 do
      drives.fio {
        rw = "randwrite", bs = "4k", iodepth = 32, io_size = "192M", random_distribution = "zoned:90/10:10/90",
      }
    end
  end,
  compare = function(runs)
    local one, two = runs[1].metrics["flash.write_amplification"], runs[2].metrics["flash.write_amplification"]
    assert(two < 0.95 * one, ("%.2f with two streams, and %.2f with one"):format(two, one))
  end,
}

scenario {
  name = "data are as old as their own program, in a block that was opened long before",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.TINY, {
    ["ftl.slc_cache"] = 0, ["nand.rber.retention"] = 0.07, ["nand.pages_per_block"] = 96, capacity = "48MiB",
  }),
  run = function()
    host.write(0, sim.random(4096))
    sim.wait "200ms"
    fault.bake(2 * 365)
    local data = sim.random(65536)
    host.write(800, data)
    sim.wait "200ms"
    expect.equal(host.read(800, 128), data)
    expect.fails(function() host.read(0, 8) end, "Unrecovered Read Error")
  end,
}

scenario {
  name = "a block is refreshed even while its collector rests",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.TINY, {
    ["ftl.slc_cache"] = 0, ["nand.rber.disturb"] = 30, ["nand.pages_per_block"] = 36, capacity = "24MiB",
    ["ftl.spare"] = 0.35,
  }),
  run = function()
    fill()
    local function any_page() return 8 * math.random(0, host.blocks() // 8 - 1) end
    for _ = 1, 150 do
      for _ = 1, 30 do host.write(any_page(), sim.random(4096)) end
      local lba = any_page()
      for _ = 1, 20 do
        sim.wait "50ms"
        for _ = 1, 40 do host.read(lba, 8) end
      end
    end
    drives.verify_all()
  end,
}
