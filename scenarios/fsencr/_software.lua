-- Figure 3: Whisper on eCryptfs against plain ext4 with DAX, and what that ratio hangs on.

local study = require "_study"

local twins, workloads = study.twins, study.workloads

local function variant(name, share, change)
  local workload = workloads.ycsb(name, share)
  for field, value in pairs(change or {}) do workload[field] = value end
  workload.prepare = nil -- They go on with YCSB's store, which none of them changes in size.
  return workload
end

-- What the paper leaves open: how long the programs ran, what the page cache held, and whether they called msync.
local SHORT, LONG = variant("a quarter as long", 1 / 4), variant("four times as long", 4)
local EMPTY, BRIEF = variant("no operations", 0), variant("a sixteenth as long", 1 / 16)
local CACHED = variant("file in the page cache", 1, { cached = true })
local DURABLE = variant("that with an msync for each persist", 1 / 16, { environment = "env -u PMEM_IS_PMEM_FORCE" })
local YCSB = study.named "ycsb"
local VARIANTS = { SHORT, LONG, CACHED, EMPTY, BRIEF, DURABLE }
local ALL = study.joined(workloads.WHISPER, VARIANTS)

local software = {}

local found = {}
for _, system in ipairs { "ext4 with DAX", "eCryptfs" } do
  study.scenario {
    name = "Figure 3: Whisper on " .. system,
    platforms = { "dax-plain" },
    run = function() study.run(ALL, system == "eCryptfs") end,
    compare = function(runs) found[system] = runs["dax-plain"] end,
  }
end

local function ratio(workload) return study.ratio(found.eCryptfs, found["ext4 with DAX"], workload) end

-- Without what starting its threads costs.
local function net_ratio(workload)
  local function net(run) return study.recorded(run, workload) - study.recorded(run, EMPTY) end
  return net(found.eCryptfs) / net(found["ext4 with DAX"])
end

-- `runs` are those of the stores with and without FsEncr.
function software.report(runs)
  if not (found.eCryptfs and found["ext4 with DAX"]) then return end
  local mean = study.mean(workloads.WHISPER, ratio)
  local row = report.table {
    title = "FsEncr's Figure 3: eCryptfs over ext4 with DAX", columns = { "eCryptfs" }, chart = "bars",
    unit = "times as long",
  }
  for _, workload in ipairs(workloads.WHISPER) do
    row(workload.name, { eCryptfs = ratio(workload) })
    if workload == YCSB then study.papers.published(row, { eCryptfs = 5 }) end
  end
  row("mean", { eCryptfs = mean })
  study.papers.published(row, { eCryptfs = 2.7 })
  for _, workload in ipairs(VARIANTS) do
    row("ycsb, " .. workload.name, { eCryptfs = ratio(workload) }, { plotted = false })
  end

  local open = ("A page is decrypted and encrypted only once here. The paper gives no length, and does not say what "
    .. "the page cache held or whether its programs called `msync`. YCSB's ratio is %.1f without the start of its "
    .. "threads, %.1f if it is a quarter as long, %.1f if four times as long, and %.1f if its file is cached. A "
    .. "sixteenth as long it is %.1f, and then %.1f with an `msync` for each persist.")
    :format(net_ratio(YCSB), ratio(SHORT), ratio(LONG), ratio(CACHED), ratio(BRIEF), ratio(DURABLE))
  study.figure("fsencr-03", mean, open)
  study.figure("fsencr-04", ratio(YCSB), open)
  local function left(name) return study.slowdown(runs, workloads.WHISPER, name) / (mean - 1) end
  study.figure("fsencr-05", twins.both(left), ("It is FsEncr's %.1f%% on Whisper over eCryptfs's %.0f%%, and so has "
    .. "the causes of fsencr-01 and fsencr-03."):format(study.slowdown(runs, workloads.WHISPER), 100 * (mean - 1)))
  assert(ratio(YCSB) > math.max(1, ratio(CACHED)), "the cipher costs nothing")
end

return software
