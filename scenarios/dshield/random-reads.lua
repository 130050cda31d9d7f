-- The worst of Figure 13's patterns alone, which is short enough to run at the paper's size. Its figures show how much
-- the scale changes.

local study = require "_study"

study.scenario {
  name = "128K random reads",
  platforms = study.HARDWARE,
  run = function()
    study.precondition()
    study.fio("reads", "randread", study.REQUESTS)
  end,
  compare = function(runs)
    local row = study.table(("128K random reads, at 1/%d of the paper's size"):format(study.DIVISOR), study.HARDWARE)
    local function engine(value)
      return function(platform)
        local function stat(name) return study.recorded(runs[platform], "reads", "dshield." .. name) end
        return study.is_shielded(platform) and value(stat) or nil
      end
    end
    local function time(platform) return study.ratio(runs[platform], runs["nvme-plain"], "reads") end
    local in_ram, expected = study.found_in_ram(runs["dshield-pro"], "reads"), study.expected_in_ram(study.REQUESTS)
    row("run time", time)
    row("  the paper", { dshield = 1.74 })
    row("hits, by command (%)", engine(function(stat) return 100 * stat("hit_rate.commands") end))
    row("metadata reads for each", engine(function(stat) return stat("metadata.reads") / stat("commands") end))
    row("found in RAM (%)", { ["dshield-pro"] = in_ram })
    row("  by the formula", { ["dshield-pro"] = expected })
    print()
    assert(time("dshield") > 1, "metadata from the drive cost nothing")
    expect.near(in_ram, expected, 3, "found in RAM (%)")
  end,
}
