-- A PCI Express link that goes down.

tags { "nightly" }

local rig = require "_rig"

local SUCCESS, ABORTED = 0, 0x371

scenario {
  name = "commands in flight when the link drops end at the reset, and none that succeeded is lost",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local contents, failed = { [0] = rig.store(0, 4) }, 0
    for _, after in ipairs { "2us", "200us", "5ms" } do
      local writes = {}
      fault.link_down { after = after, duration = "1ms" }
      for lba = 64, 560, 16 do
        local data = sim.random(8192)
        writes[lba] = { data, host.submit { opcode = "write", lba = lba, data = data, may_fail = true } }
        host.submit { opcode = "read", lba = 0, blocks = 32, may_fail = true }
      end
      sim.wait("7ms")
      rig.reconnect()
      for lba, write in pairs(writes) do
        local status = host.wait(write[2]).status
        failed = failed + (status == SUCCESS and 0 or 1)
        contents[lba] = status == SUCCESS and write[1] or host.read(lba, 16) -- the scoreboard allows old or new
      end
      host.wait()
    end
    assert(failed > 0 and failed < 96, "the link did not drop in the midst of the writes")
    rig.expect_lasting(contents)
  end,
}

scenario {
  name = "while the link is down commands time out and a reset fails",
  platforms = rig.PLATFORMS,
  set = rig.small(),
  run = function()
    local data = rig.store(0, 4)
    rig.rest()
    fault.link_down()
    expect.fails(function() host.read(0, 8) end, "timed out")
    expect.fails(host.reset, "starting the drive failed")
    expect.equal(host.wait(host.submit { opcode = "read", lba = 0, blocks = 8, may_fail = true }).status, ABORTED)
    fault.link_up()
    rig.reconnect()
    rig.expect_lasting { [0] = data, [64] = rig.store(64, 1) }
  end,
}

scenario {
  name = "a power cycle ends an outage",
  platforms = { "fessd", "dshield" },
  set = rig.small(),
  run = function()
    local data = rig.store(0, 4)
    fault.link_down()
    power.cycle()
    expect.equal(host.read(0, 32), data)
  end,
}

scenario {
  name = "a drive that is gone does not hand its number to the next, which goes on working",
  platforms = { "ssd-plain", "nvme-crypt", "dshield" },
  set = rig.small { ["ssd.count"] = 2 },
  run = function()
    local SECOND = { drive = 1 }
    local first, second = rig.store(0, 1), rig.store(0, 1, SECOND)
    fault.link_down { drive = 0 }
    expect.equal(host.read(0, 8, SECOND), second)
    expect.fails(host.reset, "starting the drive failed")
    expect.fails(function() host.read(0, 8) end, "Aborted By Host")
    expect.equal(host.read(0, 8, SECOND), second)
    fault.link_up { drive = 0 }
    host.reset()
    expect.equal({ host.read(0, 8), host.read(0, 8, SECOND) }, { first, second })
  end,
}
