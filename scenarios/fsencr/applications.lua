-- Figures 8 to 11, the key-value stores; and Figure 3, which sets three of them on eCryptfs.

tags { "paper" }

local study = require "_study"
local software = require "_software"

local papers, twins, workloads = study.papers, study.twins, study.workloads

local ALL = study.joined(workloads.PMEMKV, workloads.WHISPER)

local cached = study.experiment("PMEMKV, with a metadata cache that holds everything",
  { ["nvm.metadata_cache.size"] = "16MiB" }, workloads.PMEMKV)

local unsearched -- The baseline has no keys to search for, and so needs no run.
study.scenario {
  name = "the stores, with a key table that takes no time", platforms = twins.published { "fsencr" },
  set = { ["nvm.files.ott.latency"] = "0ns" },
  run = function() study.run(ALL) end,
  compare = function(runs) unsearched = runs[1] end,
}

local function judge(runs)
  local function of(set, ...)
    local chosen = {}
    for _, workload in ipairs(workloads.PMEMKV) do
      for _, pattern in ipairs { ... } do chosen[#chosen + 1] = workload.name:find(pattern) and workload or nil end
    end
    return study.slowdown(set, chosen)
  end
  local function more_reads(name) return study.more_reads(runs, study.named(name)) end
  local misses = ("Small values at random miss the most file counters: overwriting them reads %.0f%% more blocks than "
    .. "on the baseline, and large ones %.0f%%."):format(more_reads "overwrite-S", more_reads "overwrite-L")
  local searchless = unsearched and setmetatable({ [twins.name "fsencr"] = unsearched }, { __index = runs })
  local note = searchless and cached.runs and ("Each access to a file waits 20 cycles for the key table. With no time "
    .. "for that it is %.1f%%. PMEMKV alone loses %.1f%%, and %.1f%% with a metadata cache that holds everything.")
    :format(study.slowdown(searchless, ALL), study.slowdown(runs, workloads.PMEMKV),
      study.slowdown(cached.runs, workloads.PMEMKV))
  local function by_direction(set)
    return papers.rising("%.1f%%", { { "reads", of(set, "^read") }, { "writes", of(set, "^fill", "^overwrite") } })
  end
  study.figure("fsencr-01", twins.both(function(name) return study.slowdown(runs, ALL, name) end), note)
  study.trend {
    claim = "PMEMKV's writes are slowed more than its reads", published = "More",
    verdict = by_direction(runs),
    cause = note and ("Reading small values at random takes %.0f%% more blocks than on the baseline, for their file "
      .. "counters. With a metadata cache that holds everything the two are: %s. With no time for the key table: %s.")
      :format(more_reads "readrandom-S", by_direction(cached.runs).ours, by_direction(searchless).ours),
  }
  study.trend {
    claim = "Its values of 4 KiB are slowed more than those of 64 bytes", published = "More",
    verdict = papers.rising("%.1f%%", { { "64 bytes", of(runs, "S$") }, { "4 KiB", of(runs, "L$") } }), cause = misses,
  }
end

study.scenario {
  name = "Figures 8 to 11: key-value stores",
  platforms = twins.platforms { "dax-memcrypt", "fsencr" },
  run = function() study.run(ALL) end,
  compare = function(runs)
    study.tabulate("Figures 8, 9 and 10, PMEMKV", runs, workloads.PMEMKV)
    study.tabulate("Figure 11, Whisper", runs, workloads.WHISPER)
    judge(runs)
    software.report(runs)
    assert(study.slowdown(runs, ALL) > 0, "a second pad costs nothing")
  end,
}
