-- Figure 15, the size of the metadata cache; and the same room divided by kind.

tags { "paper", "nightly" }

local study = require "_study"

local papers = study.papers

-- The machine's own statistics are those of the last.
local WORKLOADS = { study.named("fillrandom-L"), study.named("dax-2 loads"), study.named("hashmap") }
local USUAL = study.METADATA_CACHE

local labels, sizes = {}, {} -- Before scaling, and after
for index, quarters in ipairs(study.REGRESSION and { 2, 32 } or { 1, 2, 4, 8, 16 }) do
  labels[index], sizes[index] = 128 * quarters .. "KiB", USUAL * quarters // 4 // 1024 .. "KiB"
end

local function run() study.run(WORKLOADS) end

local function slowdown(runs, workload) return 100 * (study.ratio(runs.fsencr, runs["dax-memcrypt"], workload) - 1) end

local function settings(metadata_cache)
  local set = study.settings()
  set["nvm.metadata_cache.size"] = metadata_cache
  return set
end

scenario {
  name = "Figure 15: the metadata cache",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  set = settings(nil),
  sweep = { ["nvm.metadata_cache.size"] = sizes },
  run = run,
  compare = function(runs)
    local points = papers.points(runs, labels)
    local row = report.table {
      title = "FsEncr's Figure 15: slowdown over dax-memcrypt, by the cache before scaling", columns = labels,
      chart = "lines", unit = "%",
    }
    for _, workload in ipairs(WORKLOADS) do
      row(workload.name, function(label) return slowdown(points[label], workload) end)
    end
    papers.tabulate_caches("The hashmap", labels, points, "fsencr", "dax-plain",
      { "nvm.counter_cache", "nvm.files.counter_cache", "nvm.tree_cache" })

    local least, most = points[labels[1]], points[labels[#labels]]
    local function saved(name) return slowdown(least, study.named(name)) - slowdown(most, study.named(name)) end
    study.trend {
      claim = "Points of slowdown that a cache 16 times as large saves",
      published = "Many for real workloads, few for DAX-2",
      verdict = papers.all(papers.rising("%.1f", papers.items({ "dax-2 loads", "hashmap" }, saved)),
        papers.rising("%.1f", papers.items({ "dax-2 loads", "fillrandom-L" }, saved))),
      note = "That of fillrandom-L is within the 1 or 2 points by which the place of a file moves it.",
      cause = "Fillrandom-L writes each value to new pages, so no cache helps it.",
    }
    local function reads(workload) return study.ratio(most.fsencr, least.fsencr, workload, study.READS) end
    assert(study.mean(WORKLOADS, reads) < 1, "a larger cache spares no read")
  end,
}

-- Half for tree nodes. The baseline has no file counters, and has their quarter for its own.
local divided = {}
for platform, counters in pairs { ["dax-memcrypt"] = { USUAL // 2 }, fsencr = { USUAL // 4, USUAL // 4 } } do
  local set = settings(0)
  set["nvm.tree.cache_size"], set["nvm.counter_cache.size"] = USUAL // 2, counters[1]
  set["nvm.files.counter_cache.size"] = counters[2]
  scenario {
    name = "the usual cache divided by kind, on " .. platform,
    platforms = { platform },
    set = set,
    run = run,
    compare = function(runs)
      divided[platform] = runs[platform]
      if not (divided.fsencr and divided["dax-memcrypt"]) then return end
      local row = report.table {
        title = "Slowdown over dax-memcrypt, with 512 KiB divided by kind", columns = { "slowdown" }, unit = "%",
      }
      for _, workload in ipairs(WORKLOADS) do row(workload.name, { slowdown = slowdown(divided, workload) }) end
    end,
  }
end
