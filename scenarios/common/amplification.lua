-- Greedy collection of 64-page blocks, with 15% spare of which 5% is kept free. For the paper's drive, which takes
-- minutes, add --set ssd.capacity=8GiB.

tags { "nightly" }

scenario {
  name = "write amplification under uniform random writes settles near the theory's",
  platforms = { "ssd-plain" },
  set = { ["ssd.capacity"] = "256MiB" },
  run = function()
    local bytes = 512 * host.blocks()
    local function overwrite(share, seed)
      host.fio {
        rw = "randwrite", bs = "4k", io_size = bytes // share, norandommap = true, iodepth = 32, randseed = seed,
      }
    end
    host.fio { rw = "write", bs = "64k", iodepth = 4 }
    overwrite(1, 1)
    sim.measure()
    overwrite(2, 2)
    sim.metric("write amplification", sim.stat("flash.write_amplification"))
    expect.near(sim.stat("flash.write_amplification"), 4.6, "10%")
  end,
}
