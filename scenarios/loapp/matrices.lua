-- Figure 1. The paper does not say how much is computed between an attach and its detach, which decides the result.
-- So a session here computes one tile of the product, or one row of tiles. All sessions are alike, so a few stand for
-- the whole multiplication.

local designs = require "_designs"

local ORDERS = designs.FULL_SIZE and { 1, 4, 16, 64 } or { 1, 4 }
local NAMES = { "NEDI", "WED/Ip", "BP/Ip", "SP/Ip" }

local function size_of(order)
  return order < 16 and ("%d KiB"):format(4 * order ^ 2) or ("%d MiB"):format(order ^ 2 / 256)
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
    local sizes, orders = {}, {}
    for index, order in ipairs(ORDERS) do sizes[index], orders[size_of(order)] = size_of(order), order end
    for _, session in ipairs { "tile", "row" } do
      local row = designs.table(("Figure 1: time over NEDI's, with a %s in each session"):format(session), sizes)
      for index = 2, #NAMES do
        row(NAMES[index], function(size) return slowdown(NAMES[index], session .. orders[size]) end)
      end
      row("pages touched (%)", function(size)
        local label = session .. orders[size]
        return 100 * results.NEDI[label .. " pmo.pages.touched"] / results.NEDI[label .. " pmo.pages.attached"]
      end)
      row("the paper's WED/Ip", { ["4 KiB"] = 1.5, ["16 MiB"] = 6.4 })
    end
    print()
    local largest = "tile" .. ORDERS[#ORDERS]
    assert(slowdown("WED/Ip", largest) > slowdown("WED/Ip", "tile1"), "WED does not worsen with size")
    assert(slowdown("WED/Ip", largest) > 2 * slowdown("SP/Ip", largest))
  end,
}
