-- The worst of Figure 13's patterns alone, which is short enough to run at the paper's size. Its figures show how much
-- the scale changes.

tags { "paper", "nightly" }

local study = require "_study"

local papers = study.papers

local function run()
  study.precondition()
  study.fio("reads", "randread", study.REQUESTS)
end

local in_series

-- Without a logic-block buffer, a read goes to the drive only when its metadata have come.
if not study.REGRESSION then
  study.scenario {
    name = "128K random reads that wait for their metadata",
    platforms = { "dshield" },
    set = { ["dshield.block_buffer.sectors"] = 0 },
    run = run,
    compare = function(runs) in_series = runs.dshield end,
  }
end

study.scenario {
  name = "128K random reads",
  platforms = study.HARDWARE,
  run = run,
  compare = function(runs)
    local row = report.table {
      title = ("D-Shield: 128K random reads, at 1/%d of the paper's size"):format(study.DIVISOR),
      columns = study.HARDWARE,
    }
    local function engine(value)
      return function(platform)
        local function stat(name) return study.recorded(runs[platform], "reads", "dshield." .. name) end
        return study.is_shielded(platform) and value(stat) or nil
      end
    end
    local function time(platform) return study.ratio(runs[platform], runs["nvme-plain"], "reads") end
    local in_ram, expected = study.found_in_ram(runs["dshield-pro"], "reads"), study.expected_in_ram(study.REQUESTS)
    row("run time", time)
    papers.published(row, { dshield = 1.74 })
    row("hits, by command (%)", engine(function(stat) return 100 * stat("hit_rate.commands") end))
    row("metadata reads for each", engine(function(stat) return stat("metadata.reads") / stat("commands") end))
    row("found in RAM (%)", { ["dshield-pro"] = in_ram })
    row("  by the formula", { ["dshield-pro"] = expected })
    local cause = "The data, the fused block and the missing nodes are read at once, from a drive with 16 channels."
    if in_series then
      cause = cause .. (" If the data wait for the metadata it is %.0f%%."):format(
        100 * (study.ratio(in_series, runs["nvme-plain"], "reads") - 1))
    end
    papers.figures(study.SCALE)("dshield-16", 100 * (time("dshield") - 1), cause)
    assert(time("dshield") > 1, "metadata from the drive cost nothing")
    expect.near(in_ram, expected, 3, "found in RAM (%)")
  end,
}
