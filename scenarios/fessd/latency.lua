-- The paper's mechanism, exactly: eight sectors of 1,720 ns each leave the write's path.

tags { "paper", "smoke", "nightly" }

local papers = require "_papers"

local SCALE = "The paper's drive (Table 1), with no load but the requests that are timed"
local claim, trend = papers.structure("FESSD", SCALE), papers.trends("FESSD", SCALE)

local function write_pages()
  for page = 0, 15 do host.write(8 * page, sim.random(4096)) end
  sim.metric("4 KiB write (ns)", sim.stat("io.write_mean_ns"))
end

local function write_time(run) return run.metrics["4 KiB write (ns)"] end

scenario {
  name = "an unloaded write does not wait for the cipher, and a read from flash does",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd" },
  run = function()
    write_pages()
    sim.wait("10ms")
    for page = 0, 15 do host.read(8 * page, 8) end
    sim.metric("4 KiB read from flash (ns)", sim.stat("io.read_mean_ns"))
  end,
  compare = function(runs)
    local function write(platform) return write_time(runs[platform]) end
    local function read(platform) return runs[platform].metrics["4 KiB read from flash (ns)"] end
    expect.near(write("ssd-encrypted") - write("fessd"), 13760, "2%", "the gain")
    expect.near(write("fessd"), write("ssd-plain"), "2%", "the cost")
    expect.near(read("fessd") - read("ssd-plain"), 13760, "2%", "decryption")
    expect.near(read("fessd"), read("ssd-encrypted"), "2%", "reads")
  end,
}

-- The paper has no host, link or firmware. Their time is that of a plain write into a buffer that takes none.
scenario {
  name = "net of the host, the link and the firmware, a write takes Table 1's time",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd" },
  sweep = { ["ssd.buffer.write_latency"] = { "1ns", "3240ns" } },
  run = write_pages,
  compare = function(runs)
    local points = papers.points(runs, { "instant", "usual" })
    local function net(platform)
      return (write_time(points.usual[platform]) - write_time(points.instant["ssd-plain"])) / 1000
    end
    claim {
      claim = "What a sector of a write takes with the ACM, and in the baseline, net of host, link and firmware",
      published = "3,240 ns; 1,720 ns more",
      verdict = papers.all(papers.nearly("%.0f ns", 1000 * net("fessd") / 8, 3240),
        papers.nearly("%.0f ns more", 1000 * (net("ssd-encrypted") - net("fessd")) / 8, 1720)),
    }
    expect.near(net("fessd"), 25.92, "2%")
  end,
}

scenario {
  name = "a baseline that pipelines the cipher with the buffer waits for only one sector of it",
  platforms = { "ssd-encrypted", "fessd" },
  set = { ["ssd.aes.pipelined"] = true },
  run = function()
    write_pages()
    host.read(0, 128)
  end,
  compare = function(runs)
    expect.near(runs["ssd-encrypted"].metrics["io.write_mean_ns"] - runs.fessd.metrics["io.write_mean_ns"], 1720, "2%")
  end,
}

scenario {
  name = "a burst that fits the buffer goes in at the buffer's speed, or at that of cipher and buffer in series",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd" },
  run = function()
    local job = host.fio { rw = "write", bs = "4k", size = "512k", iodepth = 32 }
    sim.metric("ingest (MB/s)", job["io.bytes_per_s"] / 1e6)
  end,
  compare = function(runs)
    local function ingest(platform) return runs[platform].metrics["ingest (MB/s)"] end
    claim {
      claim = "Until the buffer fills, the ACM is as fast as no encryption: time for a burst of 512 KiB",
      published = "The same",
      verdict = papers.nearly("%.3f times", ingest("ssd-plain") / ingest("fessd"), 1),
    }
    expect.near(ingest("fessd"), 512 / 3.240, "2%")
    expect.near(ingest("ssd-encrypted"), 512 / (1.720 + 3.240), "2%")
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
    local function encrypted(platform) return runs[platform].metrics["ssd.aes.encrypted"] end
    trend {
      claim = "Sectors encrypted for 50 writes of one page", published = "Fewer, as encryption is lazy",
      verdict = papers.rising("%d", papers.items({ "fessd", "ssd-encrypted" }, encrypted)),
    }
    expect.equal(encrypted("ssd-encrypted"), 400)
    expect.equal(encrypted("fessd"), 8)
  end,
}
