-- Figures 12 to 14. The paper does not say whether DAX-1 and DAX-2 load or store, so they do each.

local study = require "_study"

local MISSES = "nvm.link.counters.read_blocks"

scenario {
  name = "Figures 12 to 14: micro-benchmarks",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  set = study.settings(),
  run = function()
    study.run(study.MICRO, { MISSES, "nvm.reads" })
    if study.REGRESSION then expect.equal(tonumber(host.exec("dax-micro", "check")), study.DATA >> 10) end
  end,
  compare = function(runs)
    local slowdown = study.report("Figures 12, 13 and 14", runs, study.MICRO, "1.200")
    local dense, sparse = study.named("dax-1 loads"), study.named("dax-2 loads")
    local function misses(run, workload) return study.recorded(run, workload, MISSES) end
    local function for_each_line(run, workload)
      return misses(run, workload) / study.recorded(run, workload, "nvm.reads")
    end

    local row = study.table("Counter blocks fetched by DAX-2, over DAX-1's", { "dax-memcrypt", "fsencr" })
    row("for each access", function(name) return misses(runs[name], sparse) / misses(runs[name], dense) end)
    row("for each line", function(name) return for_each_line(runs[name], sparse) / for_each_line(runs[name], dense) end)
    print()
    expect.near(misses(runs.fsencr, sparse) / misses(runs.fsencr, dense), 8, study.REGRESSION and "10%" or "3%")
    expect.near(study.ratio(runs.fsencr, runs["dax-memcrypt"], sparse, MISSES), 2, "3%")
    assert(slowdown(study.named("dax-3")) > slowdown(dense), "misses cost nothing")
  end,
}

-- The paper's lines have no MAC, so nothing but the media stands beside the search for a key and the second pad.
local instant_hashes = study.settings()
instant_hashes["nvm.hash.latency"] = "1ns"
local LOADS = { study.named("dax-1 loads"), study.named("dax-2 loads") }

scenario {
  name = "the same loads, if a MAC took no time",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  set = instant_hashes,
  run = function() study.run(LOADS) end,
  compare = function(runs)
    local slowdown = study.report("With nvm.hash.latency=1ns", runs, LOADS)
    print()
    assert(slowdown(LOADS[2]) > 1.05, "the second pad is hidden all the same")
  end,
}
