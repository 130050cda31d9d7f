-- What follows from the design and from Table III, whatever the workload.

tags { "paper", "nightly" }

local study = require "_study"

local papers, claim = study.papers, study.structure

scenario {
  name = "the tree has nine levels, and the module keeps 72 of its nodes beside a cache",
  platforms = { "nvm-smac", "imiv" },
  run = function(platform)
    if platform == "imiv" then sim.metric("levels", #attacker.locate(0).tree + 1) end -- The root is not in memory.
  end,
  compare = function(runs)
    local function on_chip(platform) return runs[platform].metrics["protection.on_chip_bytes"] end
    local upper = (on_chip("imiv") - on_chip("nvm-smac") - (32 << 10)) / 64 - 1
    claim {
      claim = "The tree's height at 512 GiB, with its root", published = "9 levels",
      verdict = papers.exactly("%d levels", runs.imiv.metrics.levels),
    }
    claim {
      claim = "What the module keeps of the tree, beside the root and a cache of 32 KiB",
      published = "72 nodes, 4.5 KiB",
      verdict = papers.exactly("%g nodes, %g KiB", upper, upper / 16),
      note = "The rest of the paper's 85.52 KiB is for its queue, whose bits are not modelled.",
    }
    expect.equal({ runs.imiv.metrics.levels, upper }, { 9, 72 })
  end,
}

-- With an instant cipher and a wide link, nothing but hashing limits a stream of writes whose metadata are cached.
scenario {
  name = "serial updates of the tree are 360 ns apart, and pipelined ones keep up with the link's tags",
  platforms = { "imiv-serial", "imiv" },
  set = { ["nvm.aes.latency"] = "1ns", ["nvm.link.write_rate"] = "1TiB", ["nvm.wpq.entries"] = 64 },
  run = function()
    local function stream(count)
      return pmem.traffic { span = "16KiB", order = "sequential", count = count, writes = 1, depth = 64 }.time_ns
    end
    stream(256)
    sim.wait("1ms")
    local short = stream(256)
    sim.wait("1ms")
    sim.metric("ns for a write", (stream(512) - short) / 256)
  end,
  compare = function(runs)
    local function interval(platform) return runs[platform].metrics["ns for a write"] end
    claim {
      claim = "Hash times between the tree's updates, one at a time", published = "9, one for each level",
      verdict = papers.nearly("%.2f", interval("imiv-serial") / 40, 9),
    }
    claim {
      claim = "Hash times between the tree's updates, when they are pipelined", published = "1",
      verdict = papers.nearly("%.2f", interval("imiv") / 40, 1),
      cause = "Writes cannot come that fast. The controller's one unit for the link makes two tags for each, which the "
        .. "paper's protocol lacks.",
    }
    expect.near(interval("imiv-serial"), 360, "2%")
    expect.near(interval("imiv"), 2 * 40, "2%")
  end,
}
