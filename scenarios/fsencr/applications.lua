-- Figures 8 to 11, the key-value stores; and Figure 3, which sets three of them on eCryptfs.

tags { "paper" }

local study = require "_study"
local software = require "_software"

local papers, twins, workloads = study.papers, study.twins, study.workloads

local ALL = study.joined(workloads.PMEMKV, workloads.WHISPER)

-- Those with large values, which take the most page faults for their length, and the same without them.
local LARGE, MAPPED = {}, {}
for _, workload in ipairs(workloads.PMEMKV) do
  if workload.name:find("L$") then
    table.insert(LARGE, workload)
    local command = workload.command .. " mapped=1"
    table.insert(MAPPED, { name = workload.name, prepare = workload.prepare, command = command })
  end
end
local mapped = study.experiment("large values, with their pages mapped beforehand", {}, MAPPED)

local PLATFORMS = { "dax-plain", "dax-memcrypt", "fsencr" }
local free_rows = study.experiment("large values, with rows that open and close at once", study.free_rows(), LARGE,
  PLATFORMS)
local cached = study.experiment("Whisper, with a metadata cache that holds everything",
  { ["nvm.metadata_cache.size"] = "16MiB" }, workloads.WHISPER)

-- Which lines share a bank is chance, and can outweigh what protection costs a workload that waits for little else.
local function tabulate_rows(runs)
  local row = report.table {
    title = "FsEncr's large values as published: what rows of PCM that cost nothing to open and close change",
    columns = { "dax-plain", "fsencr", "dax-plain, free rows", "fsencr, free rows" }, unit = "times dax-memcrypt",
  }
  for _, workload in ipairs(LARGE) do
    row(workload.name, function(column)
      local chosen = column:find "free" and free_rows.runs or runs
      return study.ratio(chosen[twins.name(column:match "[^,]*")], chosen[twins.name "dax-memcrypt"], workload)
    end)
  end
end

local function judge(runs)
  local function of(...)
    local chosen = {}
    for _, workload in ipairs(workloads.PMEMKV) do
      for _, pattern in ipairs { ... } do chosen[#chosen + 1] = workload.name:find(pattern) and workload or nil end
    end
    return study.slowdown(runs, chosen)
  end
  local function more_reads(name)
    local fsencr, baseline = runs[twins.name "fsencr"], runs[twins.name "dax-memcrypt"]
    return 100 * (study.ratio(fsencr, baseline, study.named(name), study.READS) - 1)
  end
  local misses = ("Small values at random miss the most file counters: overwriting them reads %.0f%% more blocks than "
    .. "on the baseline, and large ones %.0f%%."):format(more_reads "overwrite-S", more_reads "overwrite-L")
  local note = mapped.runs and cached.runs and ("Whisper loses %.1f%%, and %.1f%% with a metadata cache that holds "
    .. "everything. Large values lose %.1f%% with their page faults, and %.1f%% without."):format(
    study.slowdown(runs, workloads.WHISPER), study.slowdown(cached.runs, workloads.WHISPER),
    study.slowdown(runs, LARGE), study.slowdown(mapped.runs, LARGE))
  study.figure("fsencr-01", twins.both(function(name) return study.slowdown(runs, ALL, name) end), note)
  study.trend {
    claim = "PMEMKV's writes are slowed more than its reads", published = "More",
    verdict = papers.rising("%.1f%%", { { "reads", of("^read") }, { "writes", of("^fill", "^overwrite") } }),
  }
  study.trend {
    claim = "Its values of 4 KiB are slowed more than those of 64 bytes", published = "More",
    verdict = papers.rising("%.1f%%", { { "64 bytes", of("S$") }, { "4 KiB", of("L$") } }), cause = misses,
  }
end

study.scenario {
  name = "Figures 8 to 11: key-value stores",
  platforms = twins.platforms(PLATFORMS),
  run = function() study.run(ALL) end,
  compare = function(runs)
    study.tabulate("Figures 8, 9 and 10, PMEMKV", runs, workloads.PMEMKV)
    study.tabulate("Figure 11, Whisper", runs, workloads.WHISPER)
    judge(runs)
    software.report(runs)
    if free_rows.runs then tabulate_rows(runs) end
    assert(study.slowdown(runs, ALL) > 0, "a second pad costs nothing")
  end,
}
