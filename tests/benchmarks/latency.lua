-- Mean latencies in nanoseconds, for comparing the two timings.

local function each_job(device, mean_latency)
  for _, depth in ipairs { 1, 2, 4, 8, 16, 32 } do
    for _, operation in ipairs { "write", "read" } do
      sim.metric(("%s %s, depth %d"):format(device, operation, depth), mean_latency(operation, depth))
    end
  end
end

scenario {
  name = "random 4 KiB requests",
  needs = "drive",
  run = function()
    each_job("4 KiB", function(operation, depth)
      return host.fio { rw = "rand" .. operation, bs = "4k", size = "2m", iodepth = depth }["io.mean_ns"]
    end)
  end,
}

scenario {
  name = "random 64-byte accesses",
  needs = "pmem",
  run = function()
    each_job("64 B", function(operation, depth)
      local writes = operation == "write" and 1 or 0
      return pmem.traffic { span = "64MiB", count = 2000, writes = writes, depth = depth }["mem.mean_ns"]
    end)
  end,
}
