-- Figures 8 to 11, the key-value stores; and Figure 3, which sets three of them on eCryptfs.

tags { "paper" }

local study = require "_study"
local software = require "_software"

local papers, twins, workloads = study.papers, study.twins, study.workloads

local ALL = study.joined(workloads.PMEMKV, workloads.WHISPER)

local cached = study.experiment("the stores, with a metadata cache that holds everything",
  { ["nvm.metadata_cache.size"] = "16MiB" }, ALL)

local MAPPED = {}
for index, workload in ipairs(workloads.WHISPER) do
  MAPPED[index] = { name = workload.name, prepare = workload.prepare, command = workload.command .. " mapped=1" }
end
local mapped = study.experiment("Whisper, with its pages mapped beforehand", {}, MAPPED)

local function judge(runs)
  local function of(set, ...)
    local chosen = {}
    for _, workload in ipairs(workloads.PMEMKV) do
      for _, pattern in ipairs { ... } do chosen[#chosen + 1] = workload.name:find(pattern) and workload or nil end
    end
    return study.slowdown(set, chosen)
  end
  local function more_reads(name)
    local fsencr, baseline = runs[twins.name "fsencr"], runs[twins.name "dax-memcrypt"]
    return 100 * (study.ratio(fsencr, baseline, study.named(name), study.READS) - 1)
  end
  local misses = ("Small values at random miss the most file counters: overwriting them reads %.0f%% more blocks than "
    .. "on the baseline, and large ones %.0f%%."):format(more_reads "overwrite-S", more_reads "overwrite-L")
  local note = mapped.runs and cached.runs and ("It hangs on how much of the data the metadata cache covers, which the "
    .. "paper does not give. With a cache that holds everything it is %.1f%%. Whisper loses %.1f%%, or %.1f%% with "
    .. "that cache, and %.1f%% with no page faults."):format(study.slowdown(cached.runs, ALL),
    study.slowdown(runs, workloads.WHISPER), study.slowdown(cached.runs, workloads.WHISPER),
    study.slowdown(mapped.runs, workloads.WHISPER))
  local function by_direction(set)
    return papers.rising("%.1f%%", { { "reads", of(set, "^read") }, { "writes", of(set, "^fill", "^overwrite") } })
  end
  study.figure("fsencr-01", twins.both(function(name) return study.slowdown(runs, ALL, name) end), note)
  study.trend {
    claim = "PMEMKV's writes are slowed more than its reads", published = "More",
    verdict = by_direction(runs),
    cause = cached.runs and ("Reading small values at random takes %.0f%% more blocks than on the baseline, for their "
      .. "file counters. With a metadata cache that holds everything the two are: %s."):format(
      more_reads "readrandom-S", by_direction(cached.runs).ours),
  }
  study.trend {
    claim = "Its values of 4 KiB are slowed more than those of 64 bytes", published = "More",
    verdict = papers.rising("%.1f%%", { { "64 bytes", of(runs, "S$") }, { "4 KiB", of(runs, "L$") } }), cause = misses,
  }
end

study.scenario {
  name = "Figures 8 to 11: key-value stores",
  platforms = twins.platforms { "dax-plain", "dax-memcrypt", "fsencr" },
  run = function() study.run(ALL) end,
  compare = function(runs)
    study.tabulate("Figures 8, 9 and 10, PMEMKV", runs, workloads.PMEMKV)
    study.tabulate("Figure 11, Whisper", runs, workloads.WHISPER)
    judge(runs)
    software.report(runs)
    assert(study.slowdown(runs, ALL) > 0, "a second pad costs nothing")
  end,
}
