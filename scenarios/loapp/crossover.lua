-- Where frequent psync overtakes frequent attach: SP encrypts at every psync, and BP once, at detach. And how the gain
-- over WED goes as more of the object is touched.

local designs = require "_designs"

local PAGES, TOUCHED = 64, 4
local PSYNCS = designs.FULL_SIZE and { 0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32 } or { 0, 1, 16 }
local SHARES = designs.FULL_SIZE and { 1, 4, 16, 64 } or { 4, 64 }
local NAMES = { "NEDI", "WED/Ip", "BP/Ip", "BP/Id", "SP/Ip", "SP/Id", "SP/Ip RAM" }
local SESSIONS = designs.FULL_SIZE and 8 or 1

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
    local function print_all(title, kind, columns)
      local row = designs.table(title, columns)
      for _, name in ipairs(NAMES) do
        local metrics = results[name]
        if metrics[kind .. columns[1]] then row(name, function(column) return metrics[kind .. column] end) end
      end
    end
    print_all(("A session on %d pages (us), by its psyncs"):format(TOUCHED), "psyncs ", PSYNCS)
    print_all(("A session with one psync (us), by the pages of %d that it touches"):format(PAGES), "pages ", SHARES)

    local function crossover(shadow)
      for _, psyncs in ipairs(PSYNCS) do
        if results["BP/Ip"]["psyncs " .. psyncs] < results[shadow]["psyncs " .. psyncs] then return psyncs end
      end
    end
    for _, shadow in ipairs { "SP/Ip", "SP/Ip RAM" } do
      local psyncs = crossover(shadow)
      print(psyncs and ("\n  BP/Ip is faster than %s at %d psyncs in a session"):format(shadow, psyncs)
        or ("\n  BP/Ip is never faster than %s"):format(shadow))
    end
    print()
    assert(crossover("SP/Ip") > 0)
    local most = "psyncs " .. PSYNCS[#PSYNCS]
    assert(results["BP/Id"][most] < results["BP/Ip"][most] and results["SP/Id"][most] < results["SP/Ip"][most])
    expect.near(results["BP/Ip"]["pages " .. PAGES], results["WED/Ip"]["pages " .. PAGES], "10%")
  end,
}
