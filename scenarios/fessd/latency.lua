-- The paper's mechanism, exactly: eight sectors of 1,720 ns each leave the write's path.

scenario {
  name = "an unloaded write does not wait for the cipher, and a read from flash does",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd" },
  run = function()
    for page = 0, 15 do host.write(8 * page, sim.random(4096)) end
    sim.metric("4 KiB write (ns)", sim.stat("io.write_mean_ns"))
    sim.wait("10ms")
    for page = 0, 15 do host.read(8 * page, 8) end
    sim.metric("4 KiB read from flash (ns)", sim.stat("io.read_mean_ns"))
  end,
  compare = function(runs)
    local function write(platform) return runs[platform].metrics["4 KiB write (ns)"] end
    local function read(platform) return runs[platform].metrics["4 KiB read from flash (ns)"] end
    expect.near(write("ssd-encrypted") - write("fessd"), 13760, "2%", "the gain")
    expect.near(write("fessd"), write("ssd-plain"), "2%", "the cost")
    expect.near(read("fessd") - read("ssd-plain"), 13760, "2%", "decryption")
    expect.near(read("fessd"), read("ssd-encrypted"), "2%", "reads")
  end,
}

scenario {
  name = "a baseline that pipelines the cipher with the buffer waits for only one sector of it",
  platforms = { "ssd-encrypted", "fessd" },
  set = { ["ssd.aes.pipelined"] = true },
  run = function()
    for page = 0, 15 do host.write(8 * page, sim.random(4096)) end
    sim.metric("4 KiB write (ns)", sim.stat("io.write_mean_ns"))
    host.read(0, 128)
  end,
  compare = function(runs)
    expect.near(runs["ssd-encrypted"].metrics["io.write_mean_ns"] - runs.fessd.metrics["io.write_mean_ns"], 1720, "2%")
  end,
}

scenario {
  name = "a burst that fits the buffer goes in at the buffer's speed, or at that of cipher and buffer in series",
  platforms = { "ssd-encrypted", "fessd" },
  run = function()
    local job = host.fio { rw = "write", bs = "4k", size = "512k", iodepth = 32 }
    sim.metric("ingest (MB/s)", job["io.bytes_per_s"] / 1e6)
  end,
  compare = function(runs)
    expect.near(runs.fessd.metrics["ingest (MB/s)"], 512 / 3.240, "2%")
    expect.near(runs["ssd-encrypted"].metrics["ingest (MB/s)"], 512 / (1.720 + 3.240), "2%")
  end,
}

scenario {
  name = "a page that is rewritten in the buffer is encrypted once",
  platforms = { "ssd-encrypted", "fessd" },
  run = function()
    for _ = 1, 50 do host.write(0, sim.random(4096)) end
    sim.wait("10ms")
  end,
  compare = function(runs)
    expect.equal(runs["ssd-encrypted"].metrics["ssd.aes.encrypted"], 400)
    expect.equal(runs.fessd.metrics["ssd.aes.encrypted"], 8)
  end,
}
