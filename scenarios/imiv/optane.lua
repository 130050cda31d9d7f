-- The `optane` profile beside measurements of one real module. docs/nvdimm.md says which of them it was fitted to.

tags { "nightly" }

local optane = require "_optane"

local platforms = { "nvm-plain" }

-- Nanoseconds for a line, as the authors of VANS measured them (Wang et al., MICRO 2020).
local chases = {
  { region = 64, read = 202.8, write = 186.6 },
  { region = 128, read = 189.8, write = 101.0 },
  { region = 256, read = 183.9, write = 51.3 },
  { region = 512, read = 182.6, write = 28.1 },
  { region = 1024, read = 179.3, write = 27.5 },
  { region = 2048, read = 176.0, write = 27.4 },
  { region = 4096, read = 175.2, write = 29.4 },
  { region = 8192, read = 178.4, write = 43.4 },
  { region = 16384, read = 180.6, write = 60.2 },
  { region = 31744, read = 242.1, write = 82.2 },
  { region = 65536, read = 275.8, write = 94.7 },
  { region = 131072, read = 296.2, write = 102.0 },
  { region = 1048576, read = 309.5, write = 109.0 },
}

scenario {
  name = "pointer chasing takes as long as on Optane",
  platforms = platforms,
  set = optane.set,
  run = function()
    for _, operation in ipairs { "read", "write" } do
      optane.heading(("ns for a line, %s"):format(operation))
      local mean = 0
      for _, chase in ipairs(chases) do
        local ours = optane[operation](chase.region, 64)
        mean = mean + optane.show(("regions of %d B"):format(chase.region), ours, chase[operation]) / #chases
      end
      sim.metric(("mean %s error (%%)"):format(operation), mean)
      optane.check_mean(operation, mean)
    end
  end,
  compare = optane.tabulate,
}

-- The figures in the next two are those of Yang et al., FAST 2020.
scenario {
  name = "an idle read takes as long as on Optane",
  platforms = platforms,
  set = optane.set,
  run = function()
    local function latency(order, span)
      local reads = 16384
      local loads = { order = order, span = span, count = reads, depth = 1 }
      pmem.traffic(loads)
      return pmem.traffic(loads).time_ns / reads
    end
    optane.heading("ns for a read")
    optane.check("sequential", latency("sequential", "1GiB"), 169)
    optane.check("random, within the AIT buffer's reach", latency("random", "16MiB"), 305)
    optane.show("random, over 1 GiB", latency("random", "1GiB"), 305) -- VANS's authors measured 378
  end,
  compare = optane.tabulate,
}

scenario {
  name = "bandwidth and write amplification are those of Optane",
  platforms = platforms,
  -- The peak took several threads on a Xeon. 6.5 GB/s at 380 ns is 39 lines in flight, which Table III's 12 cannot be.
  set = { ["nvdimm.profile"] = "optane", ["nvm.rpq.entries"] = 64, ["nvdimm.prrq.entries"] = 64 },
  run = function()
    local function random_accesses(size, writes)
      local bytes = 1 << 20
      local accesses = { span = "1GiB", order = "random", count = bytes // size, size = size, writes = writes,
        depth = 64 }
      pmem.traffic(accesses)
      sim.measure()
      return bytes / pmem.traffic(accesses).time_ns
    end
    optane.heading("GB/s of random accesses")
    for _, row in ipairs { { 64, 1.7, 0.55 }, { 256, 6.5, 2.2 }, { 4096, 6.5, 2.2 } } do
      local size, read, write = table.unpack(row)
      optane.check(("reads of %d B"):format(size), random_accesses(size, 0), read)
      optane.check(("writes of %d B"):format(size), random_accesses(size, 1), write)
      sim.wait("100us") -- for the writes to reach the media
    end
    optane.heading("write amplification")
    for size, measured in pairs { [64] = 4.1, [128] = 2.0, [256] = 1.0 } do
      random_accesses(size, 1)
      local ours = 256 * sim.stat("nvdimm.media.write_blocks") / (64 * sim.stat("nvm.link.write_blocks"))
      optane.check(("writes of %d B"):format(size), ours, measured)
    end
  end,
  compare = optane.tabulate,
}

scenario {
  name = "rewriting one block stalls as on Optane",
  platforms = platforms,
  set = optane.set,
  run = function()
    optane.check_wear(36000, 15982, 52) -- as the authors of VANS measured
  end,
  compare = optane.tabulate,
}
