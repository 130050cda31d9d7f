-- What the reproductions of the paper's figures share: their scale, how a workload is measured, and the tables.

local papers = require("_rig").papers

-- Of Table III's caches, and of the data.
local DIVISOR = papers.divisor(64, 8)

local study = { papers = papers, twins = papers.as_published "fsencr" }

local SCALE = ("1/%d of Table III's L2, L3 and metadata cache, and of data that are twice what that covers. Linux, "
  .. "with PMDK's example maps for PMEMKV and Whisper."):format(DIVISOR)
study.figure, study.trend = papers.figures(SCALE), papers.trends("FsEncr", SCALE)

study.METADATA_CACHE = (512 << 10) // DIVISOR
study.workloads = require "_workloads" ((64 << 20) // DIVISOR)

-- Declares a scenario on the scaled machine, which is set up for the guest. Its own settings come first.
function study.scenario(spec)
  spec.set = study.workloads.settings(spec.set or {})
  local scaled = {
    ["host.cache.l2.size"] = math.max((512 << 10) // DIVISOR, 32 << 10),
    ["host.cache.l3.size"] = (4 << 20) // DIVISOR, ["nvm.metadata_cache.size"] = study.METADATA_CACHE,
  }
  for name, value in pairs(scaled) do
    if spec.set[name] == nil and not (spec.sweep and spec.sweep[name]) then spec.set[name] = value end
  end
  spec.fast_forward = true
  scenario(spec)
end

-- Adds the setting for programs that flush nothing. Under Linux only eADR leaves a store in the caches until its line
-- is evicted.
function study.unflushed(set)
  set = set or {}
  set["host.eadr"] = true
  return set
end

function study.joined(...)
  local all = {}
  for _, list in ipairs { ... } do table.move(list, 1, #list, #all + 1, all) end
  return all
end

function study.named(name)
  for _, workload in ipairs(study.joined(study.workloads.PMEMKV, study.workloads.WHISPER, study.workloads.MICRO)) do
    if workload.name == name then return workload end
  end
  error("no workload is named " .. name)
end

study.TIME, study.WRITES, study.READS = "sim.time_ns", "nvm.link.write_blocks", "nvm.link.read_blocks"
local ROW_MISSES = "nvdimm.row_misses"
local RECORDED = { study.TIME, study.WRITES, study.READS, ROW_MISSES }

-- Boots, runs the workloads in turn, and records the statistics of each.
function study.run(workloads, with_ecryptfs)
  study.workloads.run(workloads, function(workload)
    for _, name in ipairs(RECORDED) do sim.metric(workload.name .. " " .. name, sim.stat(name), { listed = false }) end
  end, with_ecryptfs)
end

-- An experiment on the cause of an error, on FsEncr and its baseline as published. Returns a table that has its `runs`
-- once they have been compared, so declare it before the scenario that quotes it.
function study.experiment(name, set, workloads)
  local outcome = {}
  study.scenario {
    name = name, platforms = study.twins.published { "dax-memcrypt", "fsencr" }, set = set,
    run = function() study.run(workloads) end,
    compare = function(runs) outcome.runs = runs end,
  }
  return outcome
end

-- With these settings it does not matter which lines share a bank.
function study.free_rows() return { ["nvdimm.activate_time"] = "0ns", ["nvdimm.recovery_time"] = "0ns" } end

function study.recorded(run, workload, name) return run.metrics[workload.name .. " " .. (name or study.TIME)] end

-- None where the base did next to nothing of the kind.
function study.ratio(run, base, workload, name)
  local divisor = study.recorded(base, workload, name)
  return divisor > 100 and study.recorded(run, workload, name) / divisor or nil
end

-- Arithmetic, as the paper's averages of slowdowns are taken to be.
function study.mean(workloads, value)
  local sum, count = 0, 0
  for _, workload in ipairs(workloads) do
    local each = value(workload)
    if each then sum, count = sum + each, count + 1 end
  end
  return count > 0 and sum / count or nil
end

-- By how many percent FsEncr takes longer than its baseline, in the mean. `name` gives the platform to take for each
-- sound one; by default it is that as published.
function study.slowdown(runs, workloads, name)
  name = name or study.twins.name
  return 100 * study.mean(workloads, function(workload)
    return study.ratio(runs[name "fsencr"], runs[name "dax-memcrypt"], workload) - 1
  end)
end

-- By how many percent FsEncr reads more blocks than its baseline in one workload, as published.
function study.more_reads(runs, workload)
  local name = study.twins.name
  return 100 * (study.ratio(runs[name "fsencr"], runs[name "dax-memcrypt"], workload, study.READS) - 1)
end

-- Tabulates FsEncr's run time, writes and reads over its baseline's, as published and sound.
function study.tabulate(title, runs, workloads, paper)
  local published, sound = study.twins.name, study.twins.sound
  local columns = {
    time = { published }, writes = { published, study.WRITES }, reads = { published, study.READS },
    ["row misses"] = { published, ROW_MISSES }, ["sound time"] = { sound },
  }
  local function value(column, workload)
    local name, statistic = table.unpack(columns[column])
    return study.ratio(runs[name "fsencr"], runs[name "dax-memcrypt"], workload, statistic)
  end
  local row = report.table {
    title = "FsEncr's " .. title, columns = { "time", "writes", "reads", "row misses", "sound time" }, chart = "bars",
    unit = "times dax-memcrypt",
  }
  for _, workload in ipairs(workloads) do
    row(workload.name, function(column) return value(column, workload) end)
  end
  row("mean", function(column)
    return study.mean(workloads, function(workload) return value(column, workload) end)
  end)
  if paper then papers.published(row, { time = paper }) end
end

return study
