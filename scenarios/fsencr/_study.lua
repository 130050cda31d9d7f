-- What the reproductions of the paper's figures share: their scale, the workloads of Table II, and the tables.

local papers = require("_rig").papers

-- Of Table III's caches, and of the data.
local DIVISOR = papers.divisor(64, 32)

local study = { papers = papers, REGRESSION = papers.REGRESSION }

local SCALE = ("1/%d of Table III's L3 and metadata cache, and of data that are twice what that covers. Stores of ours "
  .. "stand in for PMEMKV and Whisper."):format(DIVISOR)
study.figure, study.trend = papers.figures(SCALE), papers.trends("FsEncr", SCALE)

-- The paper gives no sizes. The data are twice what the baseline's metadata cache can cover, and 16 times L3.
study.METADATA_CACHE, study.DATA = (512 << 10) // DIVISOR, (64 << 20) // DIVISOR

-- A share of `count` things that are done to all that data. The regression suite does fewer still.
function study.scaled(count) return count // DIVISOR // (study.REGRESSION and 8 or 1) end

function study.settings()
  return {
    ["host.harts"] = 2, ["host.files.kdf_rounds"] = 2, ["sim.watchdog"] = "100s",
    ["host.cache.l2.size"] = math.max((512 << 10) // DIVISOR, 32 << 10),
    ["host.cache.l3.size"] = (4 << 20) // DIVISOR * (study.REGRESSION and 2 or 1),
    ["nvm.metadata_cache.size"] = study.METADATA_CACHE,
  }
end

local function store(program, value, keys, filled)
  return { program, "create", math.max(keys, 2), "value=" .. value, "filled=" .. filled }
end

-- Each has a name, the command that makes its file, and the command that is measured.
study.PMEMKV, study.WHISPER, study.MICRO = {}, {}, {}

for _, values in ipairs { { "S", 64, 64 << 10, 512 << 10 }, { "L", 4096, 8 << 10, 16 << 10 } } do
  local suffix, value, operations, keys = values[1], values[2], study.scaled(values[3]), values[4] // DIVISOR
  local empty = store("dax-btree", value, operations, 0)
  local full = store("dax-btree", value, study.REGRESSION and keys // 4 or keys, 1)
  for _, name in ipairs { "fillseq", "fillrandom", "overwrite", "readseq", "readrandom" } do
    local fills = name:find("^fill")
    table.insert(study.PMEMKV, {
      name = name .. "-" .. suffix, create = fills and { table.unpack(empty) } or full,
      run = { "dax-btree", name, operations },
    })
  end
end

local INSERTS = study.scaled(64 << 10)
study.WHISPER = {
  { name = "ycsb", create = store("dax-hashmap", 1024, study.scaled(64 << 10), 1),
    run = { "dax-hashmap", "ycsb", study.scaled(32 << 10) } },
  { name = "hashmap", create = store("dax-hashmap", 128, INSERTS, 0), run = { "dax-hashmap", "fillrandom", INSERTS } },
  { name = "ctree", create = store("dax-ctree", 128, INSERTS, 0), run = { "dax-ctree", "fillrandom", INSERTS } },
}

-- DAX-1 goes through a quarter of the file, and DAX-2 through all of it twice.
local FILE = { "dax-micro", "create", study.DATA >> 10 }
local STEPS, SWAPS = study.DATA // 64, study.scaled(128 << 10)
study.MICRO = {
  { name = "dax-1 loads", create = FILE, run = { "dax-micro", "dax-1", STEPS } },
  { name = "dax-2 loads", create = FILE, run = { "dax-micro", "dax-2", STEPS } },
  { name = "dax-1 stores", create = FILE, run = { "dax-micro", "dax-1", STEPS, "stores=1" } },
  { name = "dax-2 stores", create = FILE, run = { "dax-micro", "dax-2", STEPS, "stores=1" } },
  { name = "dax-3", create = FILE, run = { "dax-micro", "dax-3", SWAPS } },
  { name = "dax-4", create = FILE, run = { "dax-micro", "dax-4", SWAPS } },
}

function study.named(name)
  for _, suite in ipairs { study.PMEMKV, study.WHISPER, study.MICRO } do
    for _, workload in ipairs(suite) do
      if workload.name == name then return workload end
    end
  end
  error("no workload is named " .. name)
end

study.TIME, study.WRITES, study.READS = "sim.time_ns", "nvm.link.write_blocks", "nvm.link.read_blocks"

-- Each starts from a boot, with every cache cold. Those that follow each other with one `create` share its file.
local function run_once(workloads, statistics, totals)
  local created
  local aged = "aged=" .. (sim.parameter("nvm.protection") == "none" and 0 or 1)
  for _, workload in ipairs(workloads) do
    if workload.create ~= created then
      local command = { table.unpack(workload.create) }
      table.insert(command, aged)
      host.exec(table.unpack(command))
    end
    created = workload.create
    power.cycle()
    host.exec(table.unpack(workload.run))
    for _, name in ipairs { study.TIME, study.WRITES, study.READS, table.unpack(statistics or {}) } do
      local label = workload.name .. " " .. name
      totals[label] = (totals[label] or 0) + sim.stat(name)
    end
  end
end

-- Whether a hot line shares a bank with its MAC or its counters is chance, and moves a run by several per cent. So the
-- figures are means over several places of the files, which another file pushes along.
function study.run(workloads, statistics, places)
  local totals = {}
  places = study.REGRESSION and 1 or places or 8
  for place = 0, places - 1 do
    if place > 0 then
      file.format()
      file.write("/padding", 0, string.rep("x", 37 * place * 4096), "padding")
    end
    run_once(workloads, statistics, totals)
  end
  for label, total in pairs(totals) do sim.metric(label, total / places, { listed = false }) end
end

function study.recorded(run, workload, name) return run.metrics[workload.name .. " " .. (name or study.TIME)] end

-- None where the base did next to nothing of the kind.
function study.ratio(run, base, workload, name)
  local divisor = study.recorded(base, workload, name)
  return divisor > 0 and study.recorded(run, workload, name) / divisor or nil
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

-- Tabulates run time, writes and reads relative to dax-memcrypt, and returns what gives fsencr's time for a workload.
function study.tabulate(title, runs, workloads, paper)
  local columns = {
    ["plain time"] = { "dax-plain" }, ["time"] = { "fsencr" },
    ["writes"] = { "fsencr", study.WRITES }, ["reads"] = { "fsencr", study.READS },
  }
  local function value(column, workload)
    return study.ratio(runs[columns[column][1]], runs["dax-memcrypt"], workload, columns[column][2])
  end
  local row = report.table {
    title = ("FsEncr's %s: dax-plain, then fsencr"):format(title),
    columns = { "plain time", "time", "writes", "reads" }, chart = "bars", unit = "times dax-memcrypt",
  }
  for _, workload in ipairs(workloads) do
    row(workload.name, function(column) return value(column, workload) end)
  end
  row("mean", function(column)
    return study.mean(workloads, function(workload) return value(column, workload) end)
  end)
  if paper then papers.published(row, { time = paper }) end
  return function(workload) return value("time", workload) end
end

return study
