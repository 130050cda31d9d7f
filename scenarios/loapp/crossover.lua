-- Where frequent psync overtakes frequent attach: SP encrypts at every psync, and BP once, at detach. And how the gain
-- over WED goes as more of the object is touched.

tags { "paper", "nightly" }

local designs = require "_designs"

local papers = designs.papers

local PAGES, TOUCHED = 64, 4
local PSYNCS = designs.FULL_SIZE and { 0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32 } or { 0, 1, 16 }
local SHARES = designs.FULL_SIZE and { 1, 4, 16, 64 } or { 4, 64 }
local NAMES = { "NEDI", "WED/Ip", "BP/Ip", "BP/Id", "SP/Ip", "SP/Id", "SP/Ip RAM" }
local SESSIONS = designs.FULL_SIZE and 8 or 1

local trend = papers.trends("LOaPP", ("Sessions that touch %d pages of %d, unless stated, and rewrite them before each "
  .. "psync. Times are of a session."):format(TOUCHED, PAGES))

local function judge(results, crossover)
  local most = PSYNCS[#PSYNCS]
  local function order(psyncs, ...)
    return papers.rising("%.0f us", papers.items({ ... }, function(name) return results[name]["psyncs " .. psyncs] end))
  end
  trend { claim = "SP wins with frequent attach: no psync", published = "Likely", verdict = order(0, "SP/Ip", "BP/Ip") }
  trend {
    claim = ("BP wins with frequent psync: %d in a session"):format(most), published = "SP's psync is slower",
    verdict = order(most, "BP/Ip", "SP/Ip"), note = crossover and ("They cross at %d."):format(crossover),
  }
  trend {
    claim = ("Id's psync is cheaper than Ip's: %d in a session"):format(most), published = "Cheaper",
    verdict = papers.all(order(most, "BP/Id", "BP/Ip"), order(most, "SP/Id", "SP/Ip")),
  }
  local function gain(pages) return results["WED/Ip"]["pages " .. pages] / results["SP/Ip"]["pages " .. pages] end
  assert(gain(PAGES) < gain(TOUCHED), "SP gains as much over WED when all pages are touched")
end

designs.scenario {
  name = "attach against psync",
  names = NAMES,
  machine = { ["host.harts"] = 1 },
  run = function(design)
    local function time(label, pages, psyncs)
      host.exec("pmo-sessions", "run", pages, SESSIONS, "psyncs=" .. psyncs)
      sim.metric(label, sim.stat("sim.time_ns") / SESSIONS / 1000, { listed = false })
    end
    host.exec("pmo-sessions", "create", PAGES)
    time("warm-up", TOUCHED, 1)
    for _, psyncs in ipairs(design.platform == "pmo-wed" and {} or PSYNCS) do
      time("psyncs " .. psyncs, TOUCHED, psyncs)
    end
    for _, pages in ipairs(SHARES) do time("pages " .. pages, pages, 1) end
  end,
  compare = function(results)
    local function tabulate(title, kind, columns)
      local row = report.table { title = title, columns = columns, chart = "lines", unit = "us" }
      for _, name in ipairs(NAMES) do
        local metrics = results[name]
        if metrics[kind .. columns[1]] then row(name, function(column) return metrics[kind .. column] end) end
      end
    end
    tabulate(("LOaPP: a session on %d pages, by its psyncs"):format(TOUCHED), "psyncs ", PSYNCS)
    tabulate(("LOaPP: a session with one psync, by the pages of %d that it touches"):format(PAGES), "pages ", SHARES)

    local crossover
    for _, psyncs in ipairs(PSYNCS) do
      crossover = crossover or results["BP/Ip"]["psyncs " .. psyncs] < results["SP/Ip"]["psyncs " .. psyncs] and psyncs
    end
    judge(results, crossover)
    assert(crossover and crossover > 0, "SP and BP do not cross")
    local most = "psyncs " .. PSYNCS[#PSYNCS]
    assert(results["BP/Id"][most] < results["BP/Ip"][most] and results["SP/Id"][most] < results["SP/Ip"][most])
    expect.near(results["BP/Ip"]["pages " .. PAGES], results["WED/Ip"]["pages " .. PAGES], "10%")
  end,
}
