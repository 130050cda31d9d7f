-- What follows from the design and from Table I, whatever the workload. These run with the paper's own sizes, except
-- where a scenario says otherwise.

local rig = require "_rig"

local KIB, MIB = 1 << 10, 1 << 20
local COVERED = 16 * KIB -- By a fused block

-- Writes or reads the first page of every `stride` bytes of a span, one at a time, as the measured phase.
local function sweep(rw, span, stride)
  sim.measure()
  host.fio { rw = ("%s:%d"):format(rw, stride - 4096), bs = 4096, size = span, number_ios = span // stride }
end

-- Afterwards the statistics are those of a second pass over what was written, the first having begun at a boot.
local function read_twice(span, stride)
  sweep("write", span, stride)
  rig.rest()
  sweep("read", span, stride)
  sweep("read", span, stride)
end

-- The drive's parameters were chosen to give these two, so they guard a calibration and confirm nothing.
scenario {
  name = "an unloaded request takes Table I's time",
  platforms = { "nvme-plain" },
  run = function()
    for _, case in ipairs { { "randread", 10.5 }, { "randwrite", 9 } } do
      local rw, published = table.unpack(case)
      local mean = host.fio { rw = rw, bs = 4096, size = "1GiB", number_ios = 500 }["io.mean_ns"] / 1000
      sim.metric(("%s (us); the paper has %g"):format(rw, published), mean)
      expect.near(mean, published, "5%", rw)
    end
  end,
}

scenario {
  name = "metadata take 3.175% of the space",
  platforms = rig.SHIELDED,
  run = function()
    sim.metric("space (%); the paper has under 3.14", 100 * sim.stat("dshield.space"))
    expect.near(sim.stat("dshield.space"), 1 / 32 * 64 / 63, "0.001%", "1/32, and a 64th of each level for the next")
  end,
}

scenario {
  name = "sequential reads hit for 31 sectors of 32, and 3 commands of 4",
  platforms = rig.SHIELDED,
  run = function()
    sweep("write", MIB, 4096)
    rig.rest()
    sweep("read", MIB, 4096)
    expect.near(sim.stat("dshield.hit_rate.sectors"), 31 / 32, 1e-9)
    expect.near(sim.stat("dshield.hit_rate.commands"), 3 / 4, 1e-9)
  end,
}

scenario {
  name = "256 KiB of fused blocks cover 8 MiB, and no more",
  platforms = { "dshield" },
  run = function()
    read_twice(8 * MIB, COVERED)
    expect.equal(sim.stat("dshield.cmac_cache.misses"), 0)
    read_twice(8 * MIB + COVERED, COVERED)
    expect.equal(sim.stat("dshield.cmac_cache.misses"), 9, "the blocks of the one set that has nine for eight ways")
  end,
}

-- The levels above share the cache, so not quite all of the paper's 512 MiB is covered.
scenario {
  name = "256 KiB of tree nodes cover 448 MiB, and not 576",
  platforms = { "dshield" },
  run = function()
    read_twice(448 * MIB, MIB)
    expect.equal(sim.stat("dshield.cmac_cache.misses"), 448, "each read needs its node")
    expect.equal(sim.stat("dshield.tree_cache.misses"), 0)
    read_twice(576 * MIB, MIB)
    assert(sim.stat("dshield.tree_cache.misses") >= 576, "a node was kept for a whole pass")
  end,
}

scenario {
  name = "Pro's cache covers 32 times its size, and no more",
  platforms = { "dshield-pro" },
  set = { ["dshield.fused_cache.size"] = "256KiB", ["dshield.cmac_cache.size"] = "4KiB" },
  run = function()
    read_twice(8 * MIB, COVERED)
    expect.equal(sim.stat("dshield.fused_cache.hits"), 512)
    expect.equal(sim.stat("dshield.metadata.reads"), 0)
    read_twice(16 * MIB, COVERED)
    expect.equal(sim.stat("dshield.fused_cache.hits"), 0)
  end,
}

-- A sector that was never written is not verified, and is stored in memory like any other.
scenario {
  name = "a sector's hash takes 320 cycles",
  platforms = { "dshield" },
  run = function()
    local function hashes_to_read(lba)
      local fewest = math.huge -- Some reads also bring a new line of the driver's queues into the caches.
      for _ = 1, 4 do
        sim.measure()
        host.read(lba, 1)
        fewest = math.min(fewest, sim.stat("host.memory.hash.operations"))
      end
      return fewest
    end
    host.write(0, sim.random(512))
    local hashes = hashes_to_read(0) - hashes_to_read(1)
    local picoseconds = tonumber(sim.parameter("host.memory.hash.latency"):match("^(%d+)ps$"))
    local gigahertz = tonumber(sim.parameter("host.clock"):match("^(%d+)GHz$"))
    expect.near(hashes * picoseconds * gigahertz / 1000, 320, 0.01, "cycles")
  end,
}
