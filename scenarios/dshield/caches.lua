-- Figure 16: the fio patterns as both metadata caches on the chip grow. The paper's text does not give its sizes, so
-- these go from Table I's to the largest that the model takes.

local rig = require "_rig"
local study = require "_study"

local SIZES = study.REGRESSION and { "256KiB", "16384KiB" } or { "256KiB", "1024KiB", "4096KiB", "16384KiB" }
local FIRST, LAST = SIZES[1], SIZES[#SIZES]
local runs = {} -- By size and platform

-- Prints the means of some patterns. Returns the time and the hits by command, as functions of platform and size.
local function report(name, patterns, paper)
  local function mean(value)
    return function(platform, size)
      return study.mean(patterns, function(pattern) return value(runs[size][platform], pattern) end)
    end
  end
  local function hits(unit)
    return mean(function(run, pattern) return 100 * study.recorded(run, pattern, "dshield.hit_rate." .. unit) end)
  end
  local function tabulate(title, value)
    local row = study.table(("Figure 16, %s: %s"):format(name, title), SIZES)
    for _, platform in ipairs(rig.SHIELDED) do row(platform, function(size) return value(platform, size) end) end
    return row
  end
  local time = mean(function(run, pattern) return study.ratio(run, runs[FIRST].dshield, pattern) end)
  tabulate("run time, relative to dshield with Table I's", time)
  tabulate("hits on the chip, by command (%)", hits("commands"))
  tabulate("hits on the chip, by sector (%)", hits("sectors"))("  the paper, over its sizes", paper)
  return time, hits("commands")
end

local function compare()
  local sequential_time = report("sequential", study.SEQUENTIAL, { [FIRST] = 96, [LAST] = 96 })
  local random_time, random_hits = report("random", study.RANDOM, { [FIRST] = 13, [LAST] = 50 })
  print()
  for _, platform in ipairs(rig.SHIELDED) do
    local function gain(time) return time(platform, FIRST) / time(platform, LAST) end
    assert(random_hits(platform, LAST) > random_hits(platform, FIRST), "larger caches hit no more on " .. platform)
    assert(gain(random_time) > math.max(1, gain(sequential_time)), "random requests gain no more on " .. platform)
  end
end

for _, size in ipairs(SIZES) do
  study.scenario {
    name = "metadata caches of " .. size,
    platforms = rig.SHIELDED,
    cache = study.scaled(tonumber(size:match("%d+")) << 10),
    run = function()
      study.precondition()
      for _, pattern in ipairs(study.PATTERNS) do study.fio(pattern, pattern, study.REQUESTS) end
    end,
    compare = function(own)
      runs[size] = own
      for _, each in ipairs(SIZES) do
        if not runs[each] then return end
      end
      compare()
    end,
  }
end
