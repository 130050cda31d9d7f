-- For timing the simulator: coffer run scenarios/dshield/_benchmark.lua -p dshield-pro --timing at

scenario {
  name = "128K random 4 KiB requests over 8 GB, on four threads",
  needs = "drive",
  run = function()
    -- The reads go to the places that were written, so they need no prefill.
    for _, pattern in ipairs { "randwrite", "randread" } do
      local start = os.clock()
      local job = host.fio { rw = pattern, bs = "4k", size = 8000000000, numjobs = 4, number_ios = 32768 }
      sim.metric(pattern .. " (CPU seconds)", os.clock() - start)
      expect.equal(job["io.verified_bytes"], job["io.read_bytes"])
    end
  end,
}
