-- Run it twice, with and without --ssd-firmware, and compare the write amplification.

local function write_at_random(share, pages)
  local size = host.blocks() * 512 * share // 100 // 4096 * 4096
  host.fio { rw = "randwrite", bs = 4096, size = size, io_size = pages * 4096, norandommap = true, iodepth = 8,
    randseed = math.random(1 << 30) }
end

scenario {
  name = "nineteen writes in twenty go to a tenth of the drive",
  platforms = { "ssd-plain" },
  set = { ["ssd.capacity"] = "32MiB", ["ssd.nand.pages_per_block"] = 32, ["ssd.nand.channels"] = 2,
    ["ssd.nand.planes"] = 1, ["ssd.buffer.size"] = "32KiB" },
  run = function()
    host.fio { rw = "write", bs = "128k" }
    for round = 1, 12 do
      if round == 7 then sim.measure() end
      write_at_random(10, 1900)
      write_at_random(100, 100)
    end
    sim.metric("write amplification", sim.stat("flash.write_amplification"))
    sim.metric("mean write (us)", sim.stat("io.write_mean_ns") / 1000)

    -- A policy moves data, so check it all, after a cut too. The scoreboard verifies each read.
    power.cycle()
    local read = host.fio { rw = "read", bs = "128k" }
    expect.equal(read["io.verified_bytes"], read["io.read_bytes"])
  end,
}
