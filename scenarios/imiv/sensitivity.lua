-- Section VII-F: imiv's run time, NVM-aware with strict persistency, as one thing at a time is changed.

tags { "paper" }

local study = require "_study"

local papers, twins = study.papers, study.twins

local MISSES = "nvm.counter_cache.misses"

-- `labels` names the points of `sweep`, of which the first is the base and `judged` is the figure's. `other` is an
-- experiment, which has a `set` and a `sweep` of two points. The figure's `note` is a format, for the percentage by
-- which the second of those takes longer. With `tabulate` it has more to show, given the runs at each point.
local function vary(spec)
  local other = study.experiment {
    name = ("%s, %s"):format(spec.name, spec.other.name), platforms = { "imiv" }, set = spec.other.set,
    sweep = spec.other.sweep,
  }
  study.scenario {
    name = spec.name,
    platforms = twins.platforms { "imiv" },
    sweep = spec.sweep,
    run = function() study.run({ "aware" }, { MISSES, "nvm.writes" }) end,
    compare = function(runs)
      local points = papers.points(runs, spec.labels)
      local base = points[spec.labels[1]]
      local function relative(label, platform) return study.ratio(points[label][platform], base[platform]) end
      local function longer(name) return 100 * (relative(spec.judged, name "imiv") - 1) end
      local row = report.table {
        title = "iMIV's run time, by " .. spec.name, columns = spec.labels, chart = spec.chart,
        unit = "times the first",
      }
      row("as published", function(label) return relative(label, twins.name "imiv") end)
      papers.published(row, spec.paper)
      row("sound", function(label) return relative(label, "imiv") end)
      if spec.tabulate then spec.tabulate(points) end
      local note = other.runs and spec.note:format(100 * (study.ratio(other.runs[2], other.runs[1]) - 1))
      study.figure(spec.id, twins.both(longer), note)
      assert(math.abs(longer(twins.sound)) < 50, "iMIV hangs on this far more than the paper found")
    end,
  }
end

local HASHES = { "40ns", "60ns", "80ns" }
vary {
  id = "imiv-23", name = "hash latency", labels = HASHES, judged = "60ns", sweep = { ["nvm.hash.latency"] = HASHES },
  chart = "lines", paper = { ["40ns"] = 1, ["60ns"] = 1.08, ["80ns"] = 1.16 },
  other = {
    name = "with a pipelined cipher", set = { ["nvm.aes.interval"] = "10ns" },
    sweep = { ["nvm.hash.latency"] = { "40ns", "60ns" } },
  },
  note = "The one AES unit takes 80 ns for each write, which hides a hash that is shorter. If that unit is pipelined, "
    .. "this is %.1f%%.",
}

local MEDIA = { "100/300ns", "100/900ns", "300/300ns", "300/900ns" }
vary {
  id = "imiv-26", name = "media latency", labels = MEDIA, judged = "300/900ns",
  sweep = { ["nvdimm.media.read_time"] = { "100ns", "300ns" }, ["nvdimm.media.write_time"] = { "300ns", "900ns" } },
  paper = { ["100/300ns"] = 1, ["300/900ns"] = 1.2 },
  other = {
    name = "with small caches in the core", set = study.small_caches(),
    sweep = { ["nvdimm.media.read_time"] = { "100ns", "300ns" } },
  },
  note = "The structures fit in L3, so few reads reach the media, and their writes do not hold the module up. With an "
    .. "L3 of 128 KiB, which the structures outgrow, slower reads alone cost %.1f%%.",
}

local ENTRIES = { "16", "128" }
vary {
  id = "imiv-24", name = "WPQ entries", labels = ENTRIES, judged = "128", sweep = { ["nvm.wpq.entries"] = ENTRIES },
  paper = { ["16"] = 1, ["128"] = 0.96 },
  other = {
    name = "with a pipelined cipher", set = { ["nvm.aes.interval"] = "10ns" },
    sweep = { ["nvm.wpq.entries"] = ENTRIES },
  },
  note = "A burst of writes waits for the one AES unit, and then for its fence, however long the queue is. If that "
    .. "unit is pipelined, so that the queue waits for the link, this is %.1f%%.",
}

local CACHES, SIZES = "nvm.counter_cache.size+nvm.mac_cache.size+nvm.tree.cache_size", { "128KiB", "32KiB", "8KiB" }
vary {
  id = "imiv-25", name = "metadata caches", labels = SIZES, judged = "8KiB", sweep = { [CACHES] = SIZES },
  chart = "lines", paper = { ["128KiB"] = 1, ["8KiB"] = 1.04 },
  other = {
    name = "down to 1 KiB, with small caches in the core", set = study.small_caches(),
    sweep = { [CACHES] = { "128KiB", "1KiB" } },
  },
  note = "It hangs on the structures' size, which the paper does not give: ours fit in L3, and even 8 KiB keep the "
    .. "counters of nearly every write, as a table shows. Caches of 1 KiB and an L3 of 128 KiB stand for larger "
    .. "structures, and with those it is %.1f%%.",
  tabulate = function(points)
    local names = {}
    for index, workload in ipairs(study.workloads.ALL) do names[index] = workload.name end
    local row = report.table { title = "iMIV as published, with metadata caches of 8 KiB and 128 KiB", columns = names }
    local function recorded(size, workload, name)
      return study.recorded(points[size][twins.name "imiv"], "aware", workload, name)
    end
    row("time, the first over the second", function(workload)
      return recorded("8KiB", workload) / recorded("128KiB", workload)
    end)
    for _, size in ipairs { "8KiB", "128KiB" } do
      row("counters missed in 100 writes, with " .. size, function(workload)
        return 100 * recorded(size, workload, MISSES) / recorded(size, workload, "nvm.writes")
      end)
    end
  end,
}
