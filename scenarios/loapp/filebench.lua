-- Figure 2. An object cannot grow, so it is made with room for ROOM times the mean file. That sets the share of its
-- pages that a session touches, and with it every ratio. The paper gives neither.

tags { "paper", "nightly" }

local designs = require "_designs"

local papers = designs.papers

local MIXES = { "fileserver", "webserver", "webproxy", "varmail" }
local ROOM, FILES, LOOPS, THREADS = table.unpack(designs.FULL_SIZE and { 4, 2, 2, 8 } or { 2, 1, 1, 2 })
local NAMES = { "NEDI", "WED/Ip", "BP/Ip", "SP", "SP/Ip" }
if designs.FULL_SIZE then
  NAMES = { "NEDI", "WED", "WED/Ip", "BP", "BP/Ip", "BP/Id", "SP", "SP/Ip", "SP/Id", "SP/Ip RAM" }
end

designs.scenario {
  name = "Figure 2",
  names = NAMES,
  machine = { ["host.harts"] = THREADS },
  run = function()
    for _, mix in ipairs(MIXES) do
      local bytes = host.exec("pmo-filebench", mix, FILES, LOOPS, "room=" .. ROOM, "threads=" .. THREADS)
      sim.metric(mix, tonumber(bytes) / sim.stat("sim.time_ns"), { listed = false })
      designs.record(mix, "pmo.pages.touched", "pmo.pages.attached")
    end
    expect.equal(file.check().objects, 0)
  end,
  compare = function(results)
    local function with_mean(value)
      return function(mix)
        if mix ~= "mean" then return value(mix) end
        local sum = 0
        for _, each in ipairs(MIXES) do sum = sum + math.log(value(each)) end
        return math.exp(sum / #MIXES)
      end
    end
    local function gain(name) return with_mean(function(mix) return results[name][mix] / results["WED/Ip"][mix] end) end
    local touched = with_mean(function(mix)
      return 100 * results.NEDI[mix .. " pmo.pages.touched"] / results.NEDI[mix .. " pmo.pages.attached"]
    end)
    local PUBLISHED = { SP = 3.2, ["SP/Ip"] = 2.56 }
    local row = report.table {
      title = "LOaPP's Figure 2: bandwidth", columns = { "mean", table.unpack(MIXES) }, chart = "bars",
      unit = "times WED/Ip's",
    }
    for _, name in ipairs(NAMES) do
      row(name, gain(name))
      if PUBLISHED[name] then papers.published(row, { mean = PUBLISHED[name] }) end
    end
    row("pages touched (%)", touched, { plotted = false })
    row("NEDI's bandwidth (GB/s)", with_mean(function(mix) return results.NEDI[mix] end), { plotted = false })

    local figure = papers.figures(("A stand-in for Filebench's four mixes, on %d threads. A session touches %.0f%% of "
      .. "an object's pages, which sets these ratios; the paper gives no share."):format(THREADS, touched("mean")))
    figure("loapp-01", gain("SP")("mean"))
    figure("loapp-02", gain("SP/Ip")("mean"))
    figure("loapp-05", 100 * (gain("SP")("mean") / gain("SP/Ip")("mean") - 1),
      "The paper's is the ratio of its two gains over WED/Ip.")
    local order = { "NEDI", "SP", "SP/Ip", "BP/Ip", "WED/Ip" }
    for index = 2, #order do assert(gain(order[index - 1])("mean") > gain(order[index])("mean"), order[index]) end
  end,
}
