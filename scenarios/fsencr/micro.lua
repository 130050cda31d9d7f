-- Figures 12 to 14. The paper does not say whether DAX-1 and DAX-2 load or store, so they do each.

tags { "paper", "nightly" }

local study = require "_study"

local MISSES = "nvm.link.counters.read_blocks"

-- The paper names no MAC of data, so nothing but the media stands beside the search for a key and the second pad.
local instant_hashes = study.settings()
instant_hashes["nvm.hash.latency"] = "1ns"
local LOADS = { study.named("dax-1 loads"), study.named("dax-2 loads") }
local evidence = ""

scenario {
  name = "the micro-benchmarks' loads, if a MAC took no time",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  set = instant_hashes,
  run = function() study.run(LOADS) end,
  compare = function(runs)
    local slowdown = study.tabulate("loads with nvm.hash.latency=1ns", runs, LOADS)
    evidence = (" With an instant hash the loads lose %.0f%%."):format(100 * (study.mean(LOADS, slowdown) - 1))
    assert(slowdown(LOADS[2]) > 1.05, "the second pad is hidden all the same")
  end,
}

scenario {
  name = "Figures 12 to 14: micro-benchmarks",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  set = study.settings(),
  run = function()
    study.run(study.MICRO, { MISSES, "nvm.reads" })
    if study.REGRESSION then expect.equal(tonumber(host.exec("dax-micro", "check")), study.DATA >> 10) end
  end,
  compare = function(runs)
    local slowdown = study.tabulate("Figures 12, 13 and 14", runs, study.MICRO, 1.2003)
    local dense, sparse = table.unpack(LOADS)
    local function more(platform, name)
      return study.recorded(runs[platform], sparse, name) / study.recorded(runs[platform], dense, name)
    end
    local function for_each_access(platform) return more(platform, MISSES) end
    local function for_each_line(platform) return more(platform, MISSES) / more(platform, "nvm.reads") end

    local row = report.table {
      title = "Counter blocks fetched by DAX-2, over DAX-1's", columns = { "dax-memcrypt", "fsencr" },
    }
    row("for each access", for_each_access)
    row("for each line", for_each_line)
    study.figure("fsencr-02", 100 * (study.mean(study.MICRO, slowdown) - 1),
      "The paper names no MAC of data. Here each read waits 40 ns for its own, which hides the key's search and the "
        .. "second pad." .. evidence)
    expect.near(for_each_access("fsencr"), 8, study.REGRESSION and "10%" or "3%")
    expect.near(study.ratio(runs.fsencr, runs["dax-memcrypt"], sparse, MISSES), 2, "3%")
    assert(slowdown(study.named("dax-3")) > slowdown(dense), "misses cost nothing")
  end,
}
