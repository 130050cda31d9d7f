-- Figure 15, the size of the metadata cache, as published.

tags { "paper" }

local study = require "_study"

local papers, twins = study.papers, study.twins

local PLATFORMS, USUAL = { "dax-memcrypt", "fsencr" }, study.METADATA_CACHE

local labels, sizes = {}, {} -- Before scaling, and after
for index, quarters in ipairs { 1, 4, 16 } do
  labels[index], sizes[index] = 128 * quarters .. "KiB", USUAL * quarters // 4 // 1024 .. "KiB"
end

-- The machine's own statistics are those of the last.
local STORES, MICRO = { study.named "fillrandom-L", study.named "hashmap" }, { study.named "dax-2" }

local points_of = {} -- By workload

local function slowdown(workload, label) return study.slowdown(points_of[workload][label], { workload }) end

local function conclude()
  local all, least, most = study.joined(STORES, MICRO), labels[1], labels[#labels]
  local row = report.table {
    title = "FsEncr's Figure 15: slowdown over dax-memcrypt, by the cache before scaling", columns = labels,
    chart = "lines", unit = "%",
  }
  for _, workload in ipairs(all) do row(workload.name, function(label) return slowdown(workload, label) end) end
  papers.tabulate_caches("The hashmap", labels, points_of[STORES[2]], twins.name "fsencr", twins.name "dax-memcrypt",
    { "nvm.counter_cache", "nvm.files.counter_cache", "nvm.tree_cache" })

  local function saved(name) return slowdown(study.named(name), least) - slowdown(study.named(name), most) end
  local reads_saved = {}
  for index, workload in ipairs(all) do
    local points = points_of[workload]
    reads_saved[index] = ("%s %.1f%% and %.1f%%"):format(workload.name, study.more_reads(points[least], workload),
      study.more_reads(points[most], workload))
  end
  local counts = ("A single workload's time scatters by more than the cache saves it, so the verdict is weak, and the "
    .. "counts are the better guide. FsEncr reads so many more blocks than its baseline, with the smallest cache and "
    .. "the largest: %s."):format(table.concat(reads_saved, ", "))
  study.trend {
    claim = "Points of slowdown that a cache 16 times as large saves",
    published = "Many for real workloads, few for DAX-2", cause = counts, note = counts,
    verdict = papers.all(papers.rising("%.1f", papers.items({ "dax-2", "hashmap" }, saved)),
      papers.rising("%.1f", papers.items({ "dax-2", "fillrandom-L" }, saved))),
  }
  local function reads(workload)
    local function fsencr(label) return points_of[workload][label][twins.name "fsencr"] end
    return study.ratio(fsencr(most), fsencr(least), workload, study.READS)
  end
  assert(study.mean(all, reads) < 1, "a larger cache spares no read")
  for _, workload in ipairs(all) do
    assert(study.more_reads(points_of[workload][most], workload) > -5, "the baseline does other work besides")
  end
end

local record = papers.collect(2, conclude)
for index, group in ipairs { { "the stores", STORES, {} }, { "DAX-2", MICRO, study.unflushed() } } do
  local name, workloads, set = table.unpack(group)
  study.scenario {
    name = "Figure 15: the metadata cache, under " .. name,
    platforms = twins.published(PLATFORMS),
    set = set,
    sweep = { ["nvm.metadata_cache.size"] = sizes },
    run = function() study.run(workloads) end,
    compare = function(runs)
      for _, workload in ipairs(workloads) do points_of[workload] = papers.points(runs, labels) end
      record(index, true)
    end,
  }
end
