-- Mean latencies in nanoseconds, for comparing the two timings.

local function each_job(mean_latency)
  for _, depth in ipairs { 1, 16 } do
    for _, operation in ipairs { "read", "write" } do
      sim.metric(("%s, depth %d"):format(operation, depth), mean_latency(operation, depth))
    end
  end
end

scenario {
  name = "random 4 KiB requests",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd", "nvme-plain", "dshield", "dshield-pro" },
  run = function()
    each_job(function(operation, depth)
      return host.fio { rw = "rand" .. operation, bs = "4k", size = "4m", iodepth = depth }["io.mean_ns"]
    end)
  end,
}

scenario {
  name = "random 64-byte accesses",
  platforms = { "nvm-plain", "nvm-bmt", "nvm-triad", "imiv", "fsencr" },
  run = function()
    each_job(function(operation, depth)
      local writes = operation == "write" and 1 or 0
      return pmem.traffic { span = "64MiB", count = 5000, writes = writes, depth = depth }["mem.mean_ns"]
    end)
  end,
}
