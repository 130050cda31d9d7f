-- Figure 1. The paper does not say how much is computed between an attach and its detach, which decides the result.
-- So a session here computes one tile of the product, or one row of tiles. All sessions are alike, so a few stand for
-- the whole multiplication.

tags { "paper", "nightly" }

local designs = require "_designs"

local papers = designs.papers

local ORDERS = designs.FULL_SIZE and { 1, 4, 16, 64 } or { 1, 4 }
local NAMES = { "NEDI", "WED/Ip", "BP/Ip", "SP/Ip" }

local function size_of(order)
  return order < 16 and ("%d KiB"):format(4 * order ^ 2) or ("%d MiB"):format(order ^ 2 / 256)
end

local function judge(slowdown, touched)
  local largest = ORDERS[#ORDERS]
  local scale = ("Matrices of 4 KiB to %s. A session computes a row of tiles, unless stated."):format(size_of(largest))
  local figure = papers.figures(scale)
  figure("loapp-03", slowdown("row1"))
  if size_of(largest) == "16 MiB" then
    figure("loapp-04", slowdown("row64"),
      ("The paper does not say how much a session computes. A row touches %.0f%% of the pages; a tile touches %.1f%%, "
        .. "and gives %.0f times."):format(touched("row64"), touched("tile64"), slowdown("tile64")))
  else
    figure("loapp-04", nil, "The regression suite leaves out this size.")
  end
  local items = {}
  for index, order in ipairs(ORDERS) do items[index] = { size_of(order), slowdown("row" .. order) } end
  papers.trends("LOaPP", scale) {
    claim = "WED/Ip's time over no protection grows with the size", published = "From 1.5 to 6.4",
    verdict = papers.rising("%.2f", items),
  }
end

designs.scenario {
  name = "Figure 1",
  names = NAMES,
  machine = { ["host.harts"] = 1, ["sim.watchdog"] = "10s" },
  run = function()
    for _, order in ipairs(ORDERS) do
      host.exec("pmo-tmm", "create", order)
      for _, session in ipairs { "tile", "row" } do
        host.exec("pmo-tmm", "multiply", order, order < 16 and 2 or 1, "tiles=" .. (session == "row" and order or 1))
        designs.record(session .. order, "sim.time_ns", "pmo.pages.touched", "pmo.pages.attached")
      end
    end
  end,
  compare = function(results)
    local function slowdown(name, label)
      return results[name][label .. " sim.time_ns"] / results.NEDI[label .. " sim.time_ns"]
    end
    local function touched(label)
      return 100 * results.NEDI[label .. " pmo.pages.touched"] / results.NEDI[label .. " pmo.pages.attached"]
    end
    local sizes, orders = {}, {}
    for index, order in ipairs(ORDERS) do sizes[index], orders[size_of(order)] = size_of(order), order end
    for _, session in ipairs { "tile", "row" } do
      local row = report.table {
        title = ("LOaPP's Figure 1: time with a %s in each session"):format(session), columns = sizes, chart = "lines",
        unit = "times NEDI's",
      }
      for index = 2, #NAMES do
        row(NAMES[index], function(size) return slowdown(NAMES[index], session .. orders[size]) end)
        if NAMES[index] == "WED/Ip" then papers.published(row, { ["4 KiB"] = 1.5, ["16 MiB"] = 6.4 }) end
      end
      row("pages touched (%)", function(size) return touched(session .. orders[size]) end, { plotted = false })
    end
    judge(function(label) return slowdown("WED/Ip", label) end, touched)
    local largest = "tile" .. ORDERS[#ORDERS]
    assert(slowdown("WED/Ip", largest) > slowdown("WED/Ip", "tile1"), "WED does not worsen with size")
    assert(slowdown("WED/Ip", largest) > 2 * slowdown("SP/Ip", largest))
  end,
}
