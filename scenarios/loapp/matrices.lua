-- Figure 1. All sessions of a multiplication are alike, so the first stands for them. The time that the cores compute
-- in one decides the result, and the paper does not give it, so the curve is measured too.

tags { "paper", "nightly" }

local designs = require "_designs"

local papers = designs.papers

local THREADS = 8
local ORDERS = designs.FULL_SIZE and { 1, 4, 8, 16, 64 } or { 1, 4 }
local LARGEST, CACHED = ORDERS[#ORDERS], designs.FULL_SIZE and 16 or 4
local SMALL_CACHES = { ["host.cache.l2.size"] = "64KiB", ["host.cache.l3.size"] = "512KiB" }
local CURVES = designs.FULL_SIZE and { { order = 1, steps = { 1, 16, 64, 256 } }, { order = 8, steps = { 1, 4, 16 } } }
  or { { order = 1, steps = { 1, 16 } } }

local function size_of(order)
  return order < 16 and ("%d KiB"):format(4 * order ^ 2) or ("%d MiB"):format(order ^ 2 / 256)
end

local function key_of(order, steps, is_sound)
  return ("%s, steps=%d%s"):format(size_of(order), steps, is_sound and ", sound" or "")
end

local function variant(order, steps, names, is_sound)
  local key = key_of(order, steps, is_sound)
  return {
    key = key, name = "Figure 1, " .. key, names = names, published = not is_sound, fast_forward = true,
    machine = { ["host.harts"] = THREADS, ["sim.watchdog"] = "10s" },
    run = function()
      host.exec("pmo-tmm", "create", order)
      host.exec("pmo-tmm", "accumulate", order, 1, "psyncs=" .. math.min(order, 2), "steps=" .. steps,
        "threads=" .. THREADS)
    end,
  }
end

local function conclude(found)
  local function slowdown(name, order, steps, is_sound)
    local plain = found[key_of(order, steps or 1)].NEDI
    return found[key_of(order, steps or 1, is_sound)][name]["sim.time_ns"] / plain["sim.time_ns"]
  end
  local function chart(title, columns)
    return report.table { title = title, columns = columns, chart = "lines", unit = "times NEDI's" }
  end
  local sizes, orders = {}, {}
  for index, order in ipairs(ORDERS) do sizes[index], orders[size_of(order)] = size_of(order), order end
  local row = chart("LOaPP's Figure 1: run time", sizes)
  row("WED/Ip", function(size) return slowdown("WED/Ip", orders[size]) end)
  papers.published(row, { ["4 KiB"] = 1.5, ["16 MiB"] = 6.4 })
  row("SP/Ip", function(size) return slowdown("SP/Ip", orders[size]) end)
  row("WED/Ip, sound", function(size) return slowdown("WED/Ip", orders[size], 1, true) end)
  local small = found["small caches"]
  local uncached = small["WED/Ip"]["sim.time_ns"] / small.NEDI["sim.time_ns"]
  row("WED/Ip, with small caches", { [size_of(CACHED)] = uncached })

  local notes = {}
  for index, curve in ipairs(CURVES) do
    local size, points = size_of(curve.order), {}
    local function at(steps) return slowdown("WED/Ip", curve.order, steps) end
    chart(("Run time at %s, by the steps that are computed before a psync"):format(size), curve.steps)("WED/Ip", at)
    for place, steps in ipairs(curve.steps) do points[place] = ("%.2f with %d"):format(at(steps), steps) end
    notes[index] = ("The ratio falls with the work in a session, which the paper does not give. At %s, by "
      .. "multiples of that work, it is %s."):format(size, table.concat(points, ", "))
    assert(at(curve.steps[#curve.steps]) < at(1), "computing hides nothing")
  end

  local scale = ("Matrices of 4 KiB to %s, on %d threads. A session has a psync after 32 terms of every element, "
    .. "and then another, unless the matrices are of 4 KiB."):format(size_of(LARGEST), THREADS)
  local figure = papers.figures(scale)
  local function both(order)
    return { ours = slowdown("WED/Ip", order), sound = slowdown("WED/Ip", order, 1, true) }
  end
  figure("loapp-03", both(1), notes[1])
  local function slowed(name) return small[name]["sim.time_ns"] / found[key_of(CACHED, 1)][name]["sim.time_ns"] end
  if size_of(LARGEST) == "16 MiB" then
    figure("loapp-04", both(LARGEST), ("The paper gives no caches, and these matrices outgrow ours. At 1 MiB the "
      .. "ratio is %.2f. With an eighth of L2 and a sixteenth of L3 it is %.2f, as the run with no protection takes "
      .. "%.1f times as long and WED/Ip's %.1f times. %s"):format(slowdown("WED/Ip", CACHED), uncached, slowed "NEDI",
      slowed "WED/Ip", notes[2]))
  else
    figure("loapp-04", nil, "The regression suite leaves out this size.")
  end
  local peak = sizes[1]
  for _, size in ipairs(sizes) do
    if slowdown("WED/Ip", orders[size]) > slowdown("WED/Ip", orders[peak]) then peak = size end
  end
  papers.trends("LOaPP", scale) {
    note = ("It is greatest at %s, where it is %.2f."):format(peak, slowdown("WED/Ip", orders[peak])),
    claim = "WED/Ip's time over no protection grows with the size", published = "From 1.5 to 6.4",
    verdict = papers.rising("%.2f", papers.items({ sizes[1], sizes[#sizes] }, function(size)
      return slowdown("WED/Ip", orders[size])
    end)),
  }
  assert(slowdown("WED/Ip", LARGEST) > slowdown("WED/Ip", 1), "WED does not worsen with size")
  assert(slowdown("WED/Ip", LARGEST) > slowdown("SP/Ip", LARGEST), "SP gains nothing")
end

local variants = {}
for _, order in ipairs(ORDERS) do
  table.insert(variants, variant(order, 1, { "NEDI", "WED/Ip", "SP/Ip" }))
  table.insert(variants, variant(order, 1, { "WED/Ip" }, true))
end
for _, curve in ipairs(CURVES) do
  for index = 2, #curve.steps do
    table.insert(variants, variant(curve.order, curve.steps[index], { "NEDI", "WED/Ip" }))
  end
end
local small = variant(CACHED, 1, { "NEDI", "WED/Ip" })
small.key, small.name, small.set = "small caches", "Figure 1, small caches", SMALL_CACHES
table.insert(variants, small)
designs.study(variants, conclude)
