-- Drives at the edges of what can be described.

local drives = require "_drives"

scenario {
  name = "eight cores share a large buffer",
  platforms = { "ssd-plain" },
  set = drives.settings { cores = 8, ["buffer.size"] = "256MiB" },
  run = function()
    local data = sim.random(1 << 20)
    host.write(0, data)
    power.cycle()
    expect.equal(host.read(0, 2048), data)
  end,
}

scenario {
  name = "many writes through a volatile buffer wait their turn for word lines of a mebibyte",
  platforms = { "tlc-plain" },
  set = drives.settings {
    capacity = "64GiB", ["ftl.spare"] = 0.2, ["buffer.kind"] = "volatile", ["nand.cell"] = "qlc",
    ["nand.page_size"] = "32KiB", ["nand.planes"] = 8, ["nand.channels"] = 2, ["nand.dies"] = 1,
    ["nand.pages_per_block"] = 256,
  },
  run = function()
    local data = sim.random(4096)
    for index = 0, 200 do host.submit { opcode = "write", lba = 256 * index, data = data, fua = true } end
    host.wait()
    power.cycle()
    for index = 0, 200 do expect.equal(host.read(256 * index, 8), data) end
  end,
}

scenario {
  name = "a long write through a volatile buffer fills its word lines",
  platforms = { "tlc-plain" },
  set = drives.settings { ["buffer.kind"] = "volatile", ["ftl.slc_cache"] = 0 },
  run = function()
    local data = sim.random(128 * 1024)
    sim.measure()
    host.write(0, data, { fua = true })
    expect.equal(sim.stat "ssd.nand.programs", 48, "pages in one word line")
    power.cycle()
    expect.equal(host.read(0, 256), data)
  end,
}

scenario {
  name = "128 dies write nearly twice as fast as 64",
  platforms = { "tlc-plain" },
  set = drives.settings {
    capacity = "512GiB", ["ftl.slc_cache"] = 0, ["buffer.size"] = "16MiB", ["nand.channels"] = 16, ["nand.planes"] = 1,
    ["nand.pages_per_block"] = 192,
  },
  sweep = { ["ssd.nand.dies"] = { 4, 8 } },
  run = function()
    local _, rate = drives.fio { rw = "write", bs = "128k", iodepth = 32, size = "256M" }
    sim.metric("MB/s", rate)
  end,
  compare = function(runs) expect.near(runs[2].metrics["MB/s"] / runs[1].metrics["MB/s"], 2, "10%") end,
}

scenario {
  name = "a secure Format that meets idle folding leaves nothing in the SLC cache",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.SMALL, {
    capacity = "384MiB", ["ftl.spare"] = 0.5, ["ftl.slc_cache"] = 0.3, namespaces = 2, ["buffer.idle_after"] = "2s",
  }),
  run = function()
    host.precondition "steady"
    drives.fio { rw = "randwrite", bs = "128k", iodepth = 8, io_size = "48M", norandommap = true }
    sim.wait "10s"
    local secrets = {}
    for index = 1, 400 do
      secrets[index] = sim.random(8192)
      host.write(16 * index, secrets[index], { nsid = 1 })
      host.write(128 * index, sim.random(65536), { nsid = 2 })
    end
    assert(attacker.find("flash", secrets[1]:sub(1, 64)), "the control")
    sim.wait "1990ms" -- The drive becomes idle during the Format.
    host.wait(host.submit { opcode = "format", nsid = 1, cdw10 = 1 << 9 })
    power.cut()
    for index = 1, #secrets, 5 do expect.equal(attacker.find("flash", secrets[index]:sub(1, 64)), nil) end
  end,
}

scenario {
  name = "the largest drive keeps its last block",
  platforms = { "tlc-fessd" },
  set = { ["ssd.capacity"] = "16000GiB" },
  run = function()
    local data, last = sim.random(4096), host.blocks() - 8
    host.write(last, data)
    host.shut_down()
    power.cycle()
    expect.equal(host.read(last, 8), data)
    expect.equal(host.read(last % (1 << 32), 8), string.rep("\0", 4096))
  end,
}
