-- Section VII-D: what a second module gains. The controller's tree then has a level more; the engines' trees do not.

local study = require "_study"

local PLATFORMS = { "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "imiv" }
local alone

local function by_platform(values)
  local cells = {}
  for index, platform in ipairs(PLATFORMS) do cells[platform] = values[index] end
  return cells
end

for modules = 1, 2 do
  scenario {
    name = modules == 1 and "one module" or "two modules",
    platforms = PLATFORMS,
    set = { ["nvdimm.count"] = modules, ["host.persistency"] = "strict" },
    run = function()
      study.run { "aware" }
      local flood = pmem.traffic { span = "1GiB", count = 20 * study.OPERATIONS, writes = 1 }
      sim.metric("flood", flood.time_ns, { listed = false })
    end,
    compare = function(runs)
      alone = modules == 1 and runs or alone
      if modules == 1 or not alone then return end
      local row = study.table("Speed-up with two modules, NVM-aware with strict persistency", PLATFORMS)
      local function speed_up(platform, workload)
        return study.recorded(alone[platform], "aware", workload) / study.recorded(runs[platform], "aware", workload)
      end
      local function flood(platform) return alone[platform].metrics.flood / runs[platform].metrics.flood end
      row("mean", function(platform) return study.ratio(alone[platform], runs[platform]) end)
      row("  the paper", by_platform { 1.1, 1.19, 1.12, 1.21, 1.3 })
      row("arrswp and randrw", function(platform)
        return math.sqrt(speed_up(platform, "arrswp") * speed_up(platform, "randrw"))
      end)
      row("  the paper", by_platform { 1.24, 1.35, 1.2, 1.46, 1.85 })
      row("random writes, 16 at once", flood)
      print()
      assert(flood("imiv") > flood("nvm-bmt"), "a tree for each module scales no better than one for all")
    end,
  }
end
