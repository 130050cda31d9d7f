-- Commands and cuts that overtake one another, where the paper's design would raise a false alarm or use a pad twice.

tags { "smoke", "nightly" }

local rig = require "_rig"

local WRITE, READ = 1, 2

local function sent_for(data, options)
  return rig.overhear("drive", function() host.write(0, data, options) end)[1].bytes
end

scenario {
  name = "what is written again after a flush and a cut, or to a second drive, gets another pad",
  platforms = rig.SHIELDED,
  set = { ["ssd.count"] = 2 },
  run = function()
    local data = sim.random(4096)
    local first = sent_for(data)
    host.flush()
    expect.equal(sim.stat("dshield.metadata.writes"), 0, "counters that have reached the drive")
    power.cycle()
    expect.equal(host.read(0, 8), data)
    assert(sent_for(data) ~= first, "the counter went back")

    host.write(0, data, { drive = 1 })
    assert(attacker.find("buffer", first) or attacker.find("flash", first), "the control")
    assert(not attacker.find("buffer1", first) and not attacker.find("flash1", first), "two drives share their pads")
    rig.expect_no_findings()
  end,
}

scenario {
  name = "a read that races a write of the same blocks gives the old or the new",
  platforms = rig.SHIELDED,
  run = function()
    local old, seen = rig.zeros(8), {}
    for lead = -12000, 12000, 1500 do
      local new = sim.random(4096)
      local commands = { { opcode = "read", lba = 0, blocks = 8 }, { opcode = "write", lba = 0, data = new, hart = 1 } }
      local earlier = host.submit(commands[lead < 0 and 1 or 2])
      sim.wait(math.abs(lead))
      local later = host.submit(commands[lead < 0 and 2 or 1])
      local found = host.wait(lead < 0 and earlier or later).data
      host.wait()
      assert(found == old or found == new)
      old, seen[found == new] = new, true
    end
    assert(seen[true] and seen[false])
    rig.expect_no_findings()
  end,
}

scenario {
  name = "a fused block that is wanted while it is being written back is not fetched from the drive",
  platforms = rig.SHIELDED,
  set = { ["dshield.cmac_cache.size"] = "1KiB" },
  run = function()
    local FIRST_FUSED_BLOCK, data, asked = 8, sim.random(4096), {}
    host.write(0, data)
    attacker.tap("pcie", function(bytes, towards)
      if towards == "drive" and #bytes == 64 and string.unpack("<I4", bytes, 5) == 2
        and string.unpack("<I8", bytes, 41) == FIRST_FUSED_BLOCK then
        asked[bytes:byte(1)] = true
      end
    end)
    for block = 1, 2 do host.submit { opcode = "write", lba = 32 * block, data = data } end
    while not asked[WRITE] do
      assert(sim.now() < 1e9, "it was never evicted")
      sim.wait(100)
    end
    expect.equal(host.read(0, 8), data)
    assert(not asked[READ])
    rig.expect_no_findings()
  end,
}
