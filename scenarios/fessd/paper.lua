-- Figure 4 of the paper. Its four traces (Exchange, Cello, Financial, TPC-H) cannot be shipped, so these are synthetic
-- stand-ins for the kinds of load that matter to a write buffer. They are not fitted to those traces or to the paper's
-- results. With the real traces, use `coffer replay`.

local REQUESTS, FOOTPRINT = 1600, 32 << 20

-- Bursts arrive at random, `per_second` of them on average, and a burst's requests 20 us apart.
local loads = {
  { name = "steady", writes = 0.8, bytes = 4096, burst = 1, per_second = 1000 },
  { name = "bursts", writes = 0.8, bytes = 4096, burst = 32, per_second = 30 },
  { name = "large", writes = 0.8, bytes = 32768, burst = 1, per_second = 200 },
  { name = "reading", writes = 0.1, bytes = 16384, burst = 1, per_second = 500 },
}

-- Four requests in five go to a fifth of the footprint.
local function write_trace(path, load, base)
  local file, seconds, places = assert(io.open(path, "w")), 0, FOOTPRINT // load.bytes
  for request = 0, REQUESTS - 1 do
    seconds = seconds + (request % load.burst == 0 and -math.log(1 - math.random()) / load.per_second or 20e-6)
    local place = math.random() < 0.8 and math.random(0, places // 5 - 1) or math.random(places // 5, places - 1)
    file:write(("0,%d,%d,%s,%.9f\n"):format((base + place * load.bytes) // 512, load.bytes,
      math.random() < load.writes and "w" or "r", seconds))
  end
  file:close()
end

local function run()
  local path = os.tmpname()
  for index, load in ipairs(loads) do
    write_trace(path, load, index * FOOTPRINT)
    sim.metric(load.name .. ", mean (us)", host.replay(path, { format = "spc" })["io.mean_ns"] / 1000)
  end
  os.remove(path)
end

-- Prints fessd's gain over ssd-encrypted and its overhead over ssd-plain, and returns them in percent.
local function report(runs, published_gain, published_overhead)
  local gains, mean_gain, mean_overhead = {}, 0, 0
  print(("  %-10s %10s %14s"):format("", "gain", "overhead"))
  for _, load in ipairs(loads) do
    local function mean(platform) return runs[platform].metrics[load.name .. ", mean (us)"] end
    local gain = 100 * (1 - mean("fessd") / mean("ssd-encrypted"))
    local overhead = 100 * (mean("fessd") / mean("ssd-plain") - 1)
    print(("  %-10s %9.2f%% %13.2f%%"):format(load.name, gain, overhead))
    gains[load.name], mean_gain, mean_overhead = gain, mean_gain + gain / #loads, mean_overhead + overhead / #loads
  end
  print(("  %-10s %9.2f%% %13.2f%%"):format("mean", mean_gain, mean_overhead))
  print(("  %-10s %10s %14s\n"):format("the paper", published_gain, published_overhead))
  return gains, mean_gain
end

local platforms, gain_at_1_mib = { "ssd-plain", "ssd-encrypted", "fessd" }, nil

scenario {
  name = "response time with a 1 MiB buffer (Figure 4a)",
  platforms = platforms,
  set = { ["ssd.buffer.size"] = "1MiB" },
  run = run,
  compare = function(runs)
    local gains
    gains, gain_at_1_mib = report(runs, "40.87%", "8.90%")
    assert(gains.steady > 0, "writes gain nothing")
    assert(gains.reading < gains.steady, "reads gain as much as writes")
  end,
}

scenario {
  name = "response time with a 32 KiB buffer (Figure 4b)",
  platforms = platforms,
  set = { ["ssd.buffer.size"] = "32KiB" },
  run = run,
  compare = function(runs)
    local _, gain = report(runs, "17.28%", "not given")
    assert(not gain_at_1_mib or gain < gain_at_1_mib, "a small buffer hides the cipher as well as a large one")
  end,
}
