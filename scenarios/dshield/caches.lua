-- Figure 16: fio in the guest as both metadata caches on the chip grow. The paper's text does not give its sizes, so
-- these lie on both sides of Table I's. The random places stay those that hit 43% with Table I's.

tags { "paper" }

local fio, guest, study = require "_fio", require "_guest", require "_study"

local papers = study.papers
local campaign = study.campaign(study.DIVISOR)

local SIZES, TABLE_ONE = { "32KiB", "256KiB", "2048KiB" }, "256KiB"
local SMALLEST, LARGEST = SIZES[1], SIZES[#SIZES]
local SYSTEMS = { "dshield", "dshield-pro" }
local SEQUENTIAL, RANDOM = "write", "randrw"

local found = {}
for _, size in ipairs(SIZES) do
  local scaled = math.max((tonumber(size:match "%d+") << 10) // study.DIVISOR, 1024)
  found[size] = campaign:declare {
    name = "fio with metadata caches of " .. size, systems = SYSTEMS,
    set = { ["dshield.cmac_cache.size"] = scaled, ["dshield.tree_cache.size"] = scaled },
    run = function()
      local jobs = fio.jobs({ SEQUENTIAL }, { is_sample = true })
      fio.run(guest.install(fio.image(study.DIVISOR)), fio.jobs({ RANDOM }, { distribution = fio.hitting(0.43) }, jobs))
    end,
  }.published
end

local function time(pattern, system, size)
  return found[size][system][pattern .. " ns"] / found[TABLE_ONE].dshield[pattern .. " ns"]
end

local function hits(pattern, system, size) return study.hits(found[size], system, { pattern }) end

local function tabulate(title, value, unit)
  local row = report.table {
    title = ("D-Shield's Figure 16: %s, by the caches' size before scaling"):format(title), columns = SIZES,
    unit = unit, chart = "lines",
  }
  for _, pattern in ipairs { SEQUENTIAL, RANDOM } do
    for _, system in ipairs(SYSTEMS) do
      row(pattern .. " on " .. system, function(size) return value(pattern, system, size) end)
    end
  end
end

campaign:conclude(function()
  tabulate("run time", time, "times dshield with Table I's")
  tabulate("hits on the chip", hits, "%")

  local function gain(pattern, system)
    return 100 * (1 - time(pattern, system, LARGEST) / time(pattern, system, SMALLEST))
  end
  local trend = papers.trends("D-Shield", ("Debian's fio, at 1/%d of the paper's sizes."):format(study.DIVISOR))
  trend {
    claim = "Time that caches 64 times as large save `dshield`", published = "Negligible if sequential",
    verdict = papers.rising("%.0f%%",
      { { "sequential", gain(SEQUENTIAL, "dshield") }, { "random", gain(RANDOM, "dshield") } }),
  }
  trend {
    claim = "Time that those save on random I/O", published = "Pro is less sensitive",
    verdict = papers.rising("%.0f%%", papers.items({ "dshield-pro", "dshield" }, function(system)
      return gain(RANDOM, system)
    end)),
  }
  for _, system in ipairs(SYSTEMS) do
    assert(hits(RANDOM, system, LARGEST) > hits(RANDOM, system, SMALLEST), "larger caches hit no more on " .. system)
  end
end)
