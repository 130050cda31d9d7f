-- Completions that bear an error, come late or never come.

tags { "nightly" }

local rig = require "_rig"

local METADATA = 2 -- D-Shield's namespace

scenario {
  name = "a command that fails reports its status, and a write that fails is whole or absent",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local other, held = rig.store(0, 4), rig.store(64, 1)
    rig.rest()
    expect.equal(host.read(64, 8), held)
    rig.store(128, 1) -- A journal's first write stores its superblock.
    for _, carried_out in ipairs { false, true } do
      local data = sim.random(4096)
      fault.completion { opcode = "write", status = rig.WRITE_FAULT, carried_out = carried_out }
      expect.fails(function() host.write(64, data) end, "Write Fault")
      held = carried_out and data or held
      expect.equal(host.read(64, 8), held)
      fault.completion { opcode = "read", status = 0x006, carried_out = carried_out }
      expect.fails(function() host.read(0, 32) end, "Internal Error")
      rig.store(128, 1)
    end
    rig.expect_lasting { [0] = other, [64] = held }
  end,
}

scenario {
  name = "a late completion is late by the time given, and holds up no other",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local data = rig.store(0, 2)
    rig.rest()
    local function read(lba) return host.submit { opcode = "read", lba = lba, blocks = 8 } end
    host.wait(read(0))
    local usual = host.wait(read(0)).latency
    fault.completion { late = "5ms" }
    local late = read(0)
    sim.wait("1ms")
    assert(host.wait(read(8)).latency < 1e6, "another command waited for it")
    expect.near(host.wait(late).latency - usual, 5e6, "1%")
    rig.expect_lasting { [0] = data }
  end,
}

scenario {
  name = "a command whose completion is lost, or too late, times out, and a reset recovers",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local other = rig.store(0, 4)
    for _, how in ipairs { { lost = true }, { lost = true, carried_out = false }, { late = "1s" } } do
      rig.store(64, 1)
      how.opcode = "write"
      fault.completion(how)
      expect.fails(function() rig.store(64, 1) end, "timed out")
      host.reset()
      host.read(64, 8)
    end
    local data = rig.store(64, 1)
    sim.wait("1s") -- The late one must not come now, and end a command that has its identifier.
    rig.expect_lasting { [0] = other, [64] = data }
  end,
}

scenario {
  name = "a flush that fails promises nothing, and the next one does",
  platforms = rig.PLATFORMS,
  set = rig.small { ["ssd.buffer.kind"] = "volatile" },
  run = function()
    rig.store(0, 1)
    fault.completion { opcode = "flush", status = rig.WRITE_FAULT, carried_out = false }
    expect.fails(host.flush, "Write Fault")
    power.cycle()
    expect.equal(host.read(0, 8), string.rep("\0", 4096))
    local data = rig.store(0, 1)
    host.flush()
    rig.expect_lasting { [0] = data }
  end,
}

scenario {
  name = "a fatal status reaches the host, and a reset clears it",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local data = rig.store(0, 4)
    rig.rest()
    fault.fatal()
    expect.fails(function() host.read(0, 8) end, "timed out")
    host.reset()
    fault.fatal()
    expect.fails(host.shut_down, "the drive reports a fatal error")
    host.reset()
    rig.expect_lasting { [0] = data, [64] = rig.store(64, 1) }
  end,
}

scenario {
  name = "a reset whose own commands fail says so, and the next one works",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local data = rig.store(0, 4)
    fault.completion { opcode = "create_sq", status = 0x006, carried_out = false }
    expect.fails(host.reset, "starting the drive failed")
    host.reset()
    rig.expect_lasting { [0] = data }
  end,
}

for name, how in pairs {
  fails = { status = rig.UNREADABLE, reported = rig.READ_ERROR },
  ["is lost"] = { lost = true, reported = "timed out" },
} do
  scenario {
    name = "when a command for D-Shield's metadata " .. name .. " there is no alarm, and nothing is lost",
    platforms = { "dshield", "dshield-pro" },
    set = rig.small { ["dshield.cmac_cache.size"] = "4KiB", ["dshield.write_backs"] = 2 },
    run = function()
      local contents = { [0] = rig.store(0, 1) }
      rig.rest()
      fault.completion { opcode = "read", nsid = METADATA, status = how.status, lost = how.lost }
      expect.fails(function() host.read(0, 8) end, how.reported)
      host.reset()

      -- Write-backs: the block stays on the chip, and writes stop only when there is no room for more.
      fault.completion { opcode = "write", nsid = METADATA, status = how.status, lost = how.lost, count = 1000 }
      expect.fails(function()
        for lba = 32, 2048, 32 do contents[lba] = rig.store(lba, 1) end
      end, how.lost and "timed out" or "Write Fault")
      fault.clear()
      host.reset()
      contents[4096] = rig.store(4096, 1)
      rig.expect_lasting(contents)
      expect.equal(sim.stat("scoreboard.alarms"), 0)
    end,
  }
end
