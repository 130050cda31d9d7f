-- Section VII-D: what a second module gains. The controller's tree then has a level more; the engines' trees do not.

tags { "paper", "nightly" }

local study = require "_study"

local papers = study.papers

local PLATFORMS = { "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "imiv" }

local function by_platform(values)
  local cells = {}
  for index, platform in ipairs(PLATFORMS) do cells[platform] = values[index] end
  return cells
end

scenario {
  name = "one module and two",
  platforms = PLATFORMS,
  set = { ["host.persistency"] = "strict" },
  sweep = { ["nvdimm.count"] = { 1, 2 } },
  run = function()
    study.run { "aware" }
    sim.measure()
    pmem.traffic { span = "1GiB", count = 20 * study.OPERATIONS, writes = 1 }
  end,
  compare = function(runs)
    local one, two = table.unpack(papers.points(runs, { 1, 2 }))
    local function speed_up(platform, workload)
      return study.recorded(one[platform], "aware", workload) / study.recorded(two[platform], "aware", workload)
    end
    local function mean(platform) return study.ratio(one[platform], two[platform]) end
    local function flood(platform)
      return one[platform].metrics["sim.time_ns"] / two[platform].metrics["sim.time_ns"]
    end
    local row = report.table {
      title = "iMIV: speed-up with two modules, NVM-aware with strict persistency", columns = PLATFORMS, chart = "bars",
      unit = "times one module",
    }
    row("mean", mean)
    papers.published(row, by_platform { 1.1, 1.19, 1.12, 1.21, 1.3 })
    row("arrswp and randrw", function(platform)
      return math.sqrt(speed_up(platform, "arrswp") * speed_up(platform, "randrw"))
    end)
    papers.published(row, by_platform { 1.24, 1.35, 1.2, 1.46, 1.85 })
    row("random writes, 16 at once", flood)

    local rivals = { table.unpack(PLATFORMS, 1, #PLATFORMS - 1) }
    table.sort(rivals, function(this, other) return mean(this) > mean(other) end)
    local cause = "A second link helps only where the link is the limit, and the controller's one AES unit already "
      .. ("limits `imiv`. Under a flood of random writes it does gain %.2f."):format(flood("imiv"))
    study.figure("imiv-22", mean("imiv"), cause)
    study.trend {
      claim = "A second module speeds `imiv` up more than its best rival", published = "nvm-promt 1.21, imiv 1.30",
      verdict = papers.rising("%.2f", papers.items({ rivals[1], "imiv" }, mean)), cause = cause,
    }
    assert(flood("imiv") > flood("nvm-bmt"), "a tree for each module scales no better than one for all")
  end,
}
