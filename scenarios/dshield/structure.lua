-- What follows from the design and from Table I, whatever the workload. These run with the paper's own sizes, except
-- where a scenario says otherwise.

tags { "paper", "nightly" }

local rig = require "_rig"
local papers = require("_study").papers

local claim = papers.structure("D-Shield", "The paper's machine (Table I)")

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

-- Keeps the most of the spans tried so far whose second pass had no `misses`.
local covered = 0
local function try_covering(span, stride, misses)
  read_twice(span, stride)
  covered = sim.stat(misses) == 0 and math.max(covered, span) or covered
  sim.metric("covered (MiB)", covered / MIB)
end

local function claim_coverage(what, published, cause)
  return function(runs)
    claim {
      claim = what, published = published, cause = cause,
      verdict = papers.exactly("%g MiB", runs[1].metrics["covered (MiB)"]),
    }
  end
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

-- A shutdown sends the fused block to the drive first, and then the nodes above it.
scenario {
  name = "a fused block has minors of 38 bits and MACs of 88",
  platforms = { "dshield" },
  run = function()
    local function after_writing(sector)
      host.write(sector, sim.random(512))
      local block = rig.overhear("drive", host.shut_down)[1].bytes
      power.cycle()
      return block
    end
    -- The bits that three writes of the second sector change: the low end of its minor, and all bytes of its MAC.
    local first, changed = after_writing(0), {}
    for _ = 1, 3 do
      local block = after_writing(1)
      for at = 1, #block do changed[at] = (changed[at] or 0) | block:byte(at) ~ first:byte(at) end
    end
    local minor, mac_bytes = nil, 0
    for at, bits in ipairs(changed) do
      if bits ~= 0 and not minor then minor = 8 * (at - 1) + math.log(bits & -bits, 2) - 64
      elseif bits ~= 0 and 8 * (at - 1) >= 64 + 32 * minor then mac_bytes = mac_bytes + 1 end
    end
    sim.metric("bytes", #first)
    sim.metric("bits of a minor", minor)
    sim.metric("bits of a MAC", 8 * mac_bytes)
    expect.equal({ #first, minor, 8 * mac_bytes }, { 512, 38, 88 })
  end,
  compare = function(runs)
    local found = runs.dshield.metrics
    claim {
      claim = "A fused block, as it crosses the link", published = "512 bytes, minors of 38 bits, MACs of 88",
      verdict = papers.exactly("%d bytes, minors of %d bits, MACs of %d", found.bytes, found["bits of a minor"],
        found["bits of a MAC"]),
    }
  end,
}

-- A sector that is read to a place that is not aligned is written to memory like any other data.
scenario {
  name = "Hyb's domain bits leave memory's minors 6 bits of their 7",
  platforms = { "dshield", "dshield-hyb" },
  run = function()
    local function reads_to_overflow()
      sim.measure()
      for reads = 1, 256 do
        host.wait(host.submit { opcode = "read", lba = 0, blocks = 1, prp1 = rig.SPARE + 64 })
        if sim.stat("host.memory.reencryptions") > 0 then return reads end
      end
    end
    host.write(0, sim.random(512))
    reads_to_overflow()
    local bits = math.log(reads_to_overflow() + 1, 2) // 1
    sim.metric("bits of a minor", bits)
    expect.equal(bits, sim.has "dshield-hybrid" and 6 or 7)
  end,
  compare = function(runs)
    claim {
      claim = "Memory's minor counters beside Hyb's domain bits, by how often they overflow", published = "6 bits",
      verdict = papers.exactly("%d bits", runs["dshield-hyb"].metrics["bits of a minor"]),
    }
  end,
}

scenario {
  name = "metadata take 3.175% of the space",
  platforms = rig.SHIELDED,
  run = function()
    sim.metric("space (%); the paper has under 3.14", 100 * sim.stat("dshield.space"))
    expect.near(sim.stat("dshield.space"), 1 / 32 * 64 / 63, "0.001%", "1/32, and a 64th of each level for the next")
  end,
  compare = function(runs)
    claim {
      claim = "Space for metadata", published = "Under 3.14%",
      verdict = papers.below("%.3f%%", 100 * runs.dshield.metrics["dshield.space"], 3.14),
      cause = "The paper's own parts, 3.125% for fused blocks and 0.05% for the tree, come to more than its total.",
    }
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
    try_covering(8 * MIB, COVERED, "dshield.cmac_cache.misses")
    expect.equal(sim.stat("dshield.cmac_cache.misses"), 0)
    try_covering(8 * MIB + COVERED, COVERED, "dshield.cmac_cache.misses")
    expect.equal(sim.stat("dshield.cmac_cache.misses"), 9, "the blocks of the one set that has nine for eight ways")
  end,
  compare = claim_coverage("256 KiB of fused blocks cover", "8 MiB"),
}

-- The levels above share the cache, so not quite all of the paper's 512 MiB is covered.
scenario {
  name = "256 KiB of tree nodes cover 448 MiB, and not 576",
  platforms = { "dshield" },
  run = function()
    try_covering(448 * MIB, MIB, "dshield.tree_cache.misses")
    expect.equal(sim.stat("dshield.cmac_cache.misses"), 448, "each read needs its node")
    expect.equal(sim.stat("dshield.tree_cache.misses"), 0)
    if not papers.REGRESSION then try_covering(512 * MIB, MIB, "dshield.tree_cache.misses") end
    try_covering(576 * MIB, MIB, "dshield.tree_cache.misses")
    assert(sim.stat("dshield.tree_cache.misses") >= 576, "a node was kept for a whole pass")
  end,
  compare = claim_coverage("256 KiB of tree nodes cover, in steps of 64 MiB", "512 MiB",
    "The paper counts the lowest level alone. The levels above it share the cache."),
}

scenario {
  name = "Pro's cache covers 32 times its size, and no more",
  platforms = { "dshield-pro" },
  set = { ["dshield.fused_cache.size"] = "256KiB", ["dshield.cmac_cache.size"] = "4KiB" },
  run = function()
    try_covering(8 * MIB, COVERED, "dshield.metadata.reads")
    expect.equal(sim.stat("dshield.fused_cache.hits"), 512)
    expect.equal(sim.stat("dshield.metadata.reads"), 0)
    try_covering(16 * MIB, COVERED, "dshield.metadata.reads")
    expect.equal(sim.stat("dshield.fused_cache.hits"), 0)
  end,
}

-- A sector that was never written is not verified, and is stored in memory like any other.
scenario {
  name = "a sector's hash takes 320 cycles",
  platforms = { "dshield" },
  run = function()
    local function hashes_to_read(lba)
      -- The first read finds the caches cold, and three in four also bring in a line of the driver's queues.
      local fewest = math.huge
      for _ = 1, 8 do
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
    local cycles = hashes * picoseconds * gigahertz / 1000
    sim.metric("cycles", cycles)
    expect.near(cycles, 320, 0.01, "cycles")
  end,
}
