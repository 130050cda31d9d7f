-- Whatever can differ between ways of running: numbers that text rounds, bytes that it cannot hold, variables of the
-- environment and of the file, a sweep, and every outcome.
local compared = 0

scenario {
  name = "measures \xff",
  platforms = { "ssd-plain", "fessd" },
  sweep = { ["ssd.buffer.size"] = { "32KiB", "64KiB" } },
  run = function()
    host.write(math.random(99), sim.random(4096))
    sim.metric("odd", math.random() * 1e-7 + compared)
    print("ran with", os.getenv("COFFER_WORD"))
  end,
  compare = function(runs)
    compared = compared + 1
    report.table { title = os.getenv("COFFER_WORD"), columns = { 1, 4 } }("odd", function(n)
      return runs[n].metrics.odd / 3
    end)
    report.claim {
      paper = "None", claim = "A write takes time", published = "yes", ours = ("%a"):format(runs[2].metrics.odd),
      tolerance = "none", scale = "one write", reproduced = runs.fessd.metrics["io.mean_ns"] > 0,
    }
  end,
}

scenario {
  name = "fails",
  platforms = { "ssd-plain", "fessd" },
  run = function(platform)
    if platform == "fessd" then sim.skip("not here") end
    error("wrong")
  end,
}

scenario {
  name = "compares badly",
  platforms = { "fessd" },
  run = function() sim.metric("compared", compared) end,
  compare = function() expect.equal(compared, 0) end,
}
