-- Section VII-F: imiv's run time, NVM-aware with strict persistency, as one thing at a time is changed.

tags { "paper", "nightly" }

local study = require "_study"

local papers = study.papers

local STALLS = { "nvm.counter_cache.stall_ns", "nvm.mac_cache.stall_ns", "nvm.tree_cache.stall_ns" }

-- `labels` names the points of `sweep`, of which the first is the base. `judge` is given by how many percent each takes
-- longer than that, and the points. `finish` follows the programs, and has the last measured phase.
local function vary(spec)
  scenario {
    name = spec.name,
    platforms = spec.platforms or { "imiv" },
    set = { ["host.persistency"] = "strict" },
    sweep = spec.sweep,
    run = function(platform)
      study.run({ "aware" }, platform == "imiv" and STALLS or {})
      if spec.finish then spec.finish() end
    end,
    compare = function(runs)
      local points = papers.points(runs, spec.labels)
      local function relative(label) return study.ratio(points[label].imiv, points[spec.labels[1]].imiv) end
      local row = report.table {
        title = "iMIV's run time, by " .. spec.name, columns = spec.labels, chart = spec.chart,
        unit = "times the first",
      }
      row("imiv", relative)
      papers.published(row, spec.paper)
      spec.judge(function(label) return 100 * (relative(label) - 1) end, points)
    end,
  }
end

local MORE_WRITES = "Our programs write more and read less than the paper's"

local HASHES = { "40ns", "60ns", "80ns" }
vary {
  name = "hash latency", labels = HASHES, sweep = { ["nvm.hash.latency"] = HASHES }, chart = "lines",
  paper = { ["40ns"] = 1, ["60ns"] = 1.08, ["80ns"] = 1.16 },
  judge = function(longer)
    study.figure("imiv-23", longer("60ns"),
      MORE_WRITES .. ", and the controller makes two more tags for each write. Their shares have not been measured.")
    assert(0 < longer("60ns") and longer("60ns") < longer("80ns"))
  end,
}

vary {
  name = "media latency", labels = { "100/300ns", "100/900ns", "300/300ns", "300/900ns" },
  sweep = { ["nvdimm.media.read_time"] = { "100ns", "300ns" }, ["nvdimm.media.write_time"] = { "300ns", "900ns" } },
  paper = { ["100/300ns"] = 1, ["300/900ns"] = 1.2 },
  judge = function(longer)
    study.figure("imiv-26", longer("300/900ns"),
      ("Slower reads alone give %.1f%%, and slower writes %.1f%%. %s."):format(longer("300/300ns"), longer("100/900ns"),
        MORE_WRITES))
    assert(0 < longer("300/900ns") and longer("300/900ns") < 200, "the buffers hide nothing")
  end,
}

local ENTRIES = papers.REGRESSION and { "16", "128" } or { "16", "32", "128" }
vary {
  name = "WPQ entries", labels = ENTRIES, sweep = { ["nvm.wpq.entries"] = ENTRIES }, chart = "lines",
  paper = { ["16"] = 1, ["128"] = 0.96 },
  judge = function(longer)
    study.figure("imiv-24", longer("128"),
      MORE_WRITES .. ", which should fill a short queue more often. That has not been verified.")
    expect.near(longer("128"), 0, 15)
  end,
}

-- The programs' pools have good locality, so random accesses follow, over what 32 KiB of counters cover.
local SIZES = papers.REGRESSION and { "128KiB", "8KiB" } or { "128KiB", "32KiB", "8KiB" }
vary {
  name = "metadata caches", labels = SIZES, platforms = { "nvm-plain", "imiv" }, chart = "lines",
  sweep = { ["nvm.counter_cache.size+nvm.mac_cache.size+nvm.tree.cache_size"] = SIZES },
  paper = { ["128KiB"] = 1, ["8KiB"] = 1.04 },
  finish = function()
    local accesses = { offset = "4GiB", span = "2MiB", count = 20 * study.OPERATIONS, writes = 0.2, depth = 1 }
    pmem.traffic(accesses)
    sim.measure()
    pmem.traffic(accesses)
  end,
  judge = function(longer, points)
    papers.tabulate_caches("Random accesses over 2 MiB", SIZES, points, "imiv", "nvm-plain",
      { "nvm.counter_cache", "nvm.mac_cache", "nvm.tree_cache" })
    local function stalled(size)
      local run = points[size].imiv
      return 100 * study.mean(function(workload)
        local sum = 0
        for _, name in ipairs(STALLS) do sum = sum + study.recorded(run, "aware", workload, name) end
        return sum / study.recorded(run, "aware", workload)
      end)
    end
    study.figure("imiv-25", longer("8KiB"),
      ("Waits for metadata do grow, in sum from %.0f%% of the run time to %.0f%%, so they must overlap other work. "
        .. "Which has not been traced."):format(stalled("128KiB"), stalled("8KiB")))
    expect.near(longer("8KiB"), 0, 15)
  end,
}
