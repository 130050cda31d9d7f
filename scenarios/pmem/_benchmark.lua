-- Two million random accesses, for timing the simulator: time coffer run scenarios/pmem/_benchmark.lua -p imiv

scenario {
  name = "random 64-byte accesses over 1 GiB, half of them writes",
  needs = "pmem",
  run = function() pmem.traffic { span = "1GiB", count = 2000000, writes = 0.5 } end,
}
