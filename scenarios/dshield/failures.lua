-- A drive that is honest but fails, and commands that are interrupted: no data are lost, and no alarm is raised.

tags { "nightly" }

local rig = require "_rig"

local WITH_CONTROL = { "nvme-plain", "dshield", "dshield-pro" }

local function short_lived(buffer)
  return {
    ["ssd.capacity"] = "4MiB", ["ssd.nand.channels"] = 2, ["ssd.nand.pages_per_block"] = 8, ["ssd.nand.endurance"] = 2,
    ["ssd.buffer.kind"] = buffer, ["ssd.buffer.size"] = "32KiB",
  }
end

-- It leaves the first page alone.
local function wear_out()
  expect.fails(function()
    while true do host.write(8 * math.random(200), sim.random(4096)) end
  end, "Write Fault")
end

for name, destroy in pairs {
  format = function() host.wait(host.submit { opcode = "format", nsid = 1 }) end,
  trim = function() host.trim(0, 64) end,
} do
  scenario {
    name = "a " .. name .. " that a worn-out drive refuses loses nothing",
    platforms = WITH_CONTROL,
    set = short_lived("capacitor"),
    run = function()
      local data = sim.random(4096)
      host.write(0, data)
      wear_out()
      for _ = 1, 2 do
        expect.fails(destroy, "Write Fault")
        expect.equal(host.read(0, 8), data)
        power.cycle()
      end
    end,
  }
end

scenario {
  name = "a version that is found in a buffer that cannot be flushed may still be lost",
  platforms = rig.SHIELDED,
  set = short_lived("volatile"),
  run = function()
    host.write(8, sim.random(200 * 4096), { fua = true })
    wear_out()
    power.cycle()
    for page = 1, 4 do
      host.submit { opcode = "write", lba = 8 * page, data = sim.random(4096), fua = true, may_fail = true }
    end
    host.wait()
    host.read(8, 32)
    assert(sim.stat("dshield.settled") > 0, "nothing was in doubt")
    power.cycle()
    host.read(8, 32)
    rig.expect_no_findings()
  end,
}

scenario {
  name = "a cut in a long trim leaves no version behind in what it has blanked",
  platforms = { "dshield", "dshield-pro" },
  set = { ["ssd.buffer.kind"] = "volatile" },
  run = function()
    local places, half_done = { 0, 2048, 4096, 8192, 140000 }, false
    local function prepare()
      for _, lba in ipairs(places) do host.write(lba, sim.random(4096)) end
      rig.rest()
      host.write(0, sim.random(4096))
    end
    local function trim() host.trim(0, 150000) end
    prepare()
    local began = sim.now()
    trim()
    local duration = sim.now() - began
    for tenths = 1, 9 do -- The drive takes the first few, and the metadata the rest.
      prepare()
      power.cut_at { after = duration * tenths // 10 }
      expect.fails(trim, "power was cut")
      power.on()
      local gone = 0
      for _, lba in ipairs(places) do gone = gone + (host.read(lba, 8) == rig.zeros(8) and 1 or 0) end
      half_done = half_done or gone > 0 and gone < #places
    end
    assert(half_done, "no cut left the trim half done")
  end,
}

scenario {
  name = "a drive that its owner has reverted is not ready until it is formatted",
  platforms = rig.SHIELDED,
  set = { ["ssd.encryption"] = "before-buffer" },
  run = function()
    host.write(0, sim.random(4096))
    owner.revert()
    power.cycle()
    expect.fails(function() host.read(0, 8) end, "Namespace Not Ready")
    host.wait(host.submit { opcode = "format", nsid = 1 })
    expect.equal(host.read(0, 8), rig.zeros(8))
  end,
}
