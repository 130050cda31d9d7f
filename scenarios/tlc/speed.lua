-- What drives of today reach, against a data sheet and against what their flash and their link allow.

local drives = require "_drives"

-- Random requests are rated at a depth of 32 on each of four threads.
local SEQUENTIAL, RANDOM = { bs = "128k", iodepth = 32 }, { bs = "4k", iodepth = 128, norandommap = true }

local function job(pattern, size, fields)
  local all = { rw = pattern, size = size }
  for _, each in ipairs { pattern:find "rand" and RANDOM or SEQUENTIAL, fields } do
    for name, value in pairs(each) do all[name] = value end
  end
  return all
end

scenario {
  name = "a 970 PRO reaches its four rated figures",
  platforms = { "970-pro.lua" },
  run = function()
    local size = drives.IS_FULL_SIZE and "4G" or "512M"
    for _, rated in ipairs { { "write", 2300 }, { "read", 3500 }, { "randread", 370e3 }, { "randwrite", 500e3 } } do
      local pattern, is_random = rated[1], rated[1]:find "rand"
      local requests, megabytes = drives.fio(job(pattern, size))
      sim.metric(pattern .. (is_random and " IOPS" or " MB/s"), is_random and requests or megabytes)
      expect.near(is_random and requests or megabytes, rated[2], "15%", pattern)
      sim.wait "200ms"
    end
  end,
}

-- In MB/s, from the platform's parameters: packets of 512 bytes with 24 more, and 32 dies that each load 64 KiB at
-- 1,600 MB/s and then program it.
local LINK = 4 * 16000 / 8 * 128 / 130 * 512 / 536
local function flash_allows(program_us) return 32 * 65536 / (65536 / 1600 + program_us) end
local CACHED, DIRECT = math.min(LINK, flash_allows(200)), flash_allows((450 + 600 + 750) / 3)

scenario {
  name = "writes go as fast as the link until the SLC cache is full, and then as fast as the flash",
  platforms = { "tlc-plain" },
  set = drives.IS_FULL_SIZE and {} or { ["ssd.capacity"] = "256GiB", ["ssd.nand.pages_per_block"] = 192 }, -- An eighth
  run = function()
    local step, written = drives.IS_FULL_SIZE and 1024 or 128, 0
    local function write_on()
      local _, megabytes = drives.fio(job("write", step .. "M", { offset = written .. "M" }))
      written = written + step
      sim.metric(("MB/s up to %5d MiB"):format(written), megabytes)
      return megabytes
    end
    local cache = 7 * step
    while written + step < cache do assert(write_on() > 0.8 * CACHED, "slow in the cache") end
    write_on()
    write_on()
    local direct = write_on()
    assert(direct > 0.8 * DIRECT and direct < 1.05 * DIRECT, "not at the flash's pace beyond the cache")
    expect.equal(sim.stat "ssd.nand.slc_programs", 0)

    sim.wait "10s"
    assert(write_on() > 0.8 * CACHED, "an idle drive has not folded its cache")
  end,
}

scenario {
  name = "a million random reads in a second",
  platforms = { "tlc-plain" },
  set = { ["ssd.ftl.slc_cache"] = 0 }, -- So that every read is of TLC
  run = function()
    local size, total = drives.IS_FULL_SIZE and "8G" or "512M", drives.IS_FULL_SIZE and "4G" or "512M"
    local requests = drives.fio(job("randread", size, { iodepth = 256, io_size = total }))
    sim.metric("IOPS", requests)
    assert(requests > 1e6, "too few")
    assert(sim.stat "ssd.nand.sensings" > 0.95 * sim.stat "io.reads", "they did not reach the cells")
  end,
}

scenario {
  name = "cores share the work",
  platforms = { "tlc-plain" },
  set = { ["ssd.clock"] = "400MHz" },
  sweep = { ["ssd.cores"] = { 1, 2, 4 } },
  run = function() sim.metric("MB/s", select(2, drives.fio(job("write", "128M")))) end,
  compare = function(runs)
    assert(runs[2].metrics["MB/s"] > runs[1].metrics["MB/s"], "a second core does not help")
    assert(runs[3].metrics["MB/s"] > 2.5 * runs[1].metrics["MB/s"], "four cores do too little")
  end,
}

scenario {
  name = "reads go before programs, and suspend them",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.SMALL, { ["ftl.slc_cache"] = 0 }),
  sweep = { ["ssd.ftl.reads_first"] = { false, true }, ["ssd.nand.suspensions"] = { 0, 16 } },
  run = function()
    drives.fio { rw = "randrw", rwmixread = 10, bs = "4k", iodepth = 8, size = "16M" }
    sim.metric("suspended", sim.stat "ssd.nand.suspended")
  end,
  compare = function(runs)
    local mean = {}
    for _, run in ipairs(runs) do
      local first, suspends = run.parameters["ssd.ftl.reads_first"] == "true", run.metrics.suspended > 0
      mean[suspends and "suspending" or first and "first" or "in order"] = run.metrics["io.read_mean_ns"]
    end
    assert(mean.suspending < mean.first / 2 and mean.first < mean["in order"] / 2, "reads wait too long")
  end,
}
