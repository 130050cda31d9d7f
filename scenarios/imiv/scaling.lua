-- Section VII-D: what a second module gains. The controller's tree then has a level more; the engines' trees do not.

tags { "paper" }

local study = require "_study"

local papers, twins = study.papers, study.twins

local PLATFORMS, COUNTS = { "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "imiv" }, { 1, 2 }

local function by_platform(values)
  local cells = {}
  for index, platform in ipairs(PLATFORMS) do cells[platform] = values[index] end
  return cells
end

local pipelined = study.experiment {
  name = "one module and two, with a pipelined cipher", platforms = { "imiv" },
  sweep = { ["nvdimm.count"] = COUNTS }, set = { ["nvm.aes.interval"] = "10ns" },
}

local floods -- With one module and then with two, each without and with a pipelined cipher
scenario {
  name = "one module and two, under writes that are spread over both",
  platforms = twins.published { "imiv" },
  sweep = { ["nvdimm.count"] = COUNTS, ["nvm.aes.interval"] = { "0ns", "10ns" } },
  run = function()
    local writes = { span = "256KiB", count = 8192, writes = 1 }
    pmem.traffic(writes)
    sim.metric("time (ns)", pmem.traffic(writes).time_ns)
  end,
  compare = function(runs) floods = runs end,
}

local function explain()
  if not (pipelined.runs and floods) then return nil end
  local function gain(first) return floods[first].metrics["time (ns)"] / floods[first + 2].metrics["time (ns)"] end
  assert(gain(2) > 1.2, "a second module's link and engine gain nothing")
  return ("A second link needs writes for both modules at once, and a cipher that keeps up. PMDK writes a page at a "
    .. "time and then fences, and Table III's one AES unit is slower than one link. With that unit pipelined the "
    .. "workloads gain %.2f. Writes that are spread over both modules gain %.2f without that, and %.2f with it.")
    :format(study.ratio(pipelined.runs[1], pipelined.runs[2]), gain(1), gain(2))
end

study.scenario {
  name = "one module and two",
  platforms = { "imiv", table.unpack(twins.published(PLATFORMS)) },
  sweep = { ["nvdimm.count"] = COUNTS },
  run = function() study.run { "aware" } end,
  compare = function(runs)
    local one, two = table.unpack(papers.points(runs, COUNTS))
    local function speed_up(platform, workload)
      local name = twins.name(platform)
      return study.recorded(one[name], "aware", workload) / study.recorded(two[name], "aware", workload)
    end
    local function mean(platform, name)
      platform = (name or twins.name)(platform)
      return study.ratio(one[platform], two[platform])
    end
    local row = report.table {
      title = "iMIV as published: speed-up with two modules, NVM-aware with strict persistency", columns = PLATFORMS,
      chart = "bars", unit = "times one module",
    }
    row("mean", function(platform) return mean(platform) end)
    papers.published(row, by_platform { 1.1, 1.19, 1.12, 1.21, 1.3 })
    row("arrswp and randrw", function(platform)
      return math.sqrt(speed_up(platform, "arrswp") * speed_up(platform, "randrw"))
    end)
    papers.published(row, by_platform { 1.24, 1.35, 1.2, 1.46, 1.85 })

    local rivals = { table.unpack(PLATFORMS, 1, #PLATFORMS - 1) }
    table.sort(rivals, function(this, other) return mean(this) > mean(other) end)
    local cause = explain()
    study.figure("imiv-22", twins.both(function(name) return mean("imiv", name) end), cause)
    study.trend {
      claim = "A second module speeds `imiv` up more than its best rival", published = "nvm-promt 1.21, imiv 1.30",
      verdict = papers.all(papers.rising("%.2f", papers.items({ rivals[1], "imiv" }, mean)),
        papers.rising("%.2f", { { "a gain that counts", 1.05 }, { "imiv", mean "imiv" } })),
      cause = cause,
    }
  end,
}
