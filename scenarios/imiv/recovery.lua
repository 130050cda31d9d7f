-- Figures 10 and 11: how long each scheme takes to recover, and what it must do as the power fails under eADR.

local study = require "_study"

local TREES = { "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf", "imiv" }
local CAPACITIES = { "512GiB", "1TiB", "2TiB", "4TiB" }

local function readable(ns)
  for _, unit in ipairs { { "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 } } do
    if ns >= unit[2] then return ("%.1f %s"):format(ns / unit[2], unit[1]) end
  end
  return ("%.0f ns"):format(ns)
end

local took = {}
for index, capacity in ipairs(CAPACITIES) do
  scenario {
    name = "recovery of " .. capacity,
    platforms = TREES,
    set = { ["nvdimm.capacity"] = capacity },
    run = function()
      -- The cut comes in the midst of writes, so that the queues are full and some pages are hot.
      power.cut_at { after = "200us" }
      expect.fails(function() pmem.traffic { span = "256KiB", count = 1e6, writes = 1 } end, "the power was cut")
      power.on()
      pmem.traffic { span = "256KiB", order = "sequential" }
    end,
    compare = function(runs)
      took[capacity] = function(platform) return runs[platform].metrics["nvm.recovery_ns"] end
      if index < #CAPACITIES then return end
      local row = study.table("Figure 10: time to recover", TREES)
      for _, size in ipairs(CAPACITIES) do
        row(size, function(platform) return took[size] and readable(took[size](platform)) end)
      end
      row("  the paper (Table II)", {
        ["nvm-bmt"] = "little", ["nvm-plp"] = "little", ["nvm-triad"] = "ms", ["nvm-promt"] = "us",
        ["nvm-sbmf"] = "minutes", imiv = "us",
      })
      print()
      local function growth(platform) return took["4TiB"](platform) / took["512GiB"](platform) end
      expect.near(growth("nvm-triad"), 8, "1%")
      expect.near(growth("nvm-sbmf"), 8, "1%")
      assert(growth("imiv") < 1.5 and took["4TiB"]("imiv") < 1e6, "imiv's recovery depends on the capacity")
    end,
  }
end

scenario {
  name = "eADR, with a tenth of the 8 MiB cache dirty",
  platforms = study.PLATFORMS,
  set = { ["host.eadr"] = true },
  run = function()
    local data, pages = sim.random(4096), {}
    for index = 1, (8 << 20) // 10 // 4096 do
      pages[index] = math.random(0, (1 << 30) // 4096 - 1) * 4096
      pmem.store(pages[index], data)
    end
    sim.measure()
    power.cut()
    local in_module = sim.platform():find("imiv") and sim.stat("nvdimm.ive.hash_operations") or 0
    sim.metric("lines written back", sim.stat("nvm.writes"))
    sim.metric("link blocks written", sim.stat("nvm.link.write_blocks"))
    sim.metric("link blocks read", sim.stat("nvm.link.read_blocks"))
    sim.metric("media blocks written", sim.stat("nvdimm.media.write_blocks"))
    sim.metric("pads", sim.stat("nvm.aes.operations"))
    sim.metric("hashes in the controller", sim.stat("nvm.hash.operations"))
    sim.metric("hashes in the module", in_module)
    power.on()
    sim.metric("recovery (ms)", sim.stat("nvm.recovery_ns") / 1e6)
    for _, page in ipairs(pages) do expect.equal(pmem.load(page, 4096), data) end
  end,
  compare = function(runs)
    local function writes(platform)
      return runs[platform].metrics["link blocks written"] / runs.imiv.metrics["link blocks written"]
    end
    local row = study.table("Figure 11: writes at power-down, relative to imiv", study.PLATFORMS)
    row("link blocks", writes)
    row("  the paper", { ["nvm-bmt"] = 4.33, ["nvm-plp"] = 4.33 })
    print()
    expect.near(writes("nvm-bmt"), 11 / 2, "1%")
  end,
}
