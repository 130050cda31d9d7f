-- Figures 12 to 14, the micro-benchmarks, and what their slowdown hangs on.

tags { "paper" }

local study = require "_study"

local twins, workloads = study.twins, study.workloads

local MICRO = workloads.MICRO
local MAPPED = workloads.micro(" mapped", { mapped = true })
local LOADS = { table.unpack(workloads.micro(" loads", { only_load = true }), 1, 2) }
local SWAPS = { table.unpack(MICRO, 3) }
local WITH_LOADS = study.joined(LOADS, SWAPS)

local function experiment(name, set)
  return study.experiment("the micro-benchmarks, " .. name, study.unflushed(set), study.joined(MICRO, LOADS))
end
local unprefetched = experiment("with no prefetcher", { ["host.cache.prefetcher"] = "none" })
local free_rows = experiment("with rows that open and close at once", study.free_rows())

-- Returns the figure's note.
local function explain(runs)
  local cases = { ["as stated"] = runs, ["no prefetcher"] = unprefetched.runs, ["free rows"] = free_rows.runs }
  local row = report.table {
    title = "FsEncr's micro-benchmarks as published: what the slowdown hangs on",
    columns = { "as stated", "no prefetcher", "free rows" }, unit = "%",
  }
  local function add(label, chosen) row(label, function(case) return study.slowdown(cases[case], chosen) end) end
  for _, workload in ipairs(study.joined(MICRO, LOADS)) do add(workload.name, { workload }) end
  add("mean", MICRO)
  add("mean, with loads", WITH_LOADS)

  return ("The swaps lose %.0f%%, and DAX-1 and DAX-2 %.0f%%. The paper does not say that those two store, and with "
    .. "loads the mean is %.0f%%. It is %.0f%% with the file mapped beforehand, %.0f%% with no prefetcher, and %.0f%% "
    .. "with rows of PCM that cost nothing to open and close."):format(study.slowdown(runs, SWAPS),
    study.slowdown(runs, { table.unpack(MICRO, 1, 2) }), study.slowdown(runs, WITH_LOADS), study.slowdown(runs, MAPPED),
    study.slowdown(unprefetched.runs, MICRO), study.slowdown(free_rows.runs, MICRO))
end

study.scenario {
  name = "Figures 12 to 14: micro-benchmarks",
  platforms = twins.platforms { "dax-memcrypt", "fsencr" },
  set = study.unflushed(),
  run = function() study.run(study.joined(MICRO, LOADS, MAPPED)) end,
  compare = function(runs)
    study.tabulate("Figures 12, 13 and 14", runs, MICRO, 1.2003)
    study.tabulate("micro-benchmarks with loads, and with no page faults", runs, study.joined(LOADS, MAPPED))
    study.figure("fsencr-02", twins.both(function(name) return study.slowdown(runs, MICRO, name) end),
      unprefetched.runs and free_rows.runs and explain(runs))
    for _, workload in ipairs(MICRO) do
      assert(study.ratio(runs.fsencr, runs["dax-memcrypt"], workload, study.READS) > 1, "file counters are never read")
    end
  end,
}
