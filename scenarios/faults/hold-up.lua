-- Hold-up energy that runs out. Acknowledged data are lost then, but never in silence.

tags { "nightly" }

local rig = require "_rig"

local PAGES = 8
local WITH_CAPACITOR = rig.small {
  ["ssd.buffer.kind"] = "capacitor", ["ssd.buffer.size"] = "128KiB", ["ssd.buffer.idle_after"] = "1s",
}

-- Leaves an old version of some pages on the flash and a new one in the buffer, and returns that and some other data.
local function rewrite()
  local other = rig.store(1024, 4)
  rig.store(0, PAGES)
  rig.rest()
  return rig.store(0, PAGES), other
end

local function unreadable_pages(data)
  local lost = {}
  for page = 0, PAGES - 1 do
    local read = host.wait(host.submit { opcode = "read", lba = 8 * page, blocks = 8, may_fail = true })
    if read.status == rig.UNREADABLE then
      lost[#lost + 1] = page
    else
      expect.equal(read.data, data:sub(4096 * page + 1, 4096 * page + 4096))
    end
  end
  return lost
end

for _, share in ipairs { 0, 0.5, 1 } do
  scenario {
    name = ("a buffer with energy for %d%% reports the rest as read errors"):format(100 * share),
    platforms = share == 0.5 and { "ssd-plain", "ssd-encrypted", "nvme-crypt", "dshield" } or { "ssd-plain" },
    set = WITH_CAPACITOR,
    run = function()
      local data, other = rewrite()
      fault.hold_up("buffer", { share = share })
      power.cycle()
      local lost = unreadable_pages(data)
      expect.equal(#lost, PAGES * (1 - share))
      expect.equal(rig.health().backup_failed, share < 1)
      power.cycle()
      expect.equal(unreadable_pages(data), lost)
      rig.expect_lasting { [0] = rig.store(0, PAGES), [1024] = other }
    end,
  }
end

scenario {
  name = "only the sectors that the buffer held are lost, wherever a second cut finds the recovery",
  platforms = { "ssd-plain" },
  set = WITH_CAPACITOR,
  run = function()
    local old = rig.store(0, 2)
    rig.rest()
    for _, lba in ipairs { 7, 8 } do host.write(lba, sim.random(512)) end
    fault.hold_up("buffer", { share = 0 })
    power.cut()
    local points = power.explore {
      work = power.on,
      check = function()
        for _, lba in ipairs { 7, 8 } do expect.fails(function() host.read(lba, 1) end, rig.READ_ERROR) end
        expect.equal({ host.read(0, 7), host.read(9, 7) }, { old:sub(1, 7 * 512), old:sub(9 * 512 + 1) })
      end,
    }
    assert(points >= 6, "the recovery was not cut")
  end,
}

scenario {
  name = "a journal that has lost sections refuses I/O until it is formatted",
  platforms = { "nvme-crypt-integrity" },
  set = WITH_CAPACITOR,
  run = function()
    rig.store(0, 1)
    rig.rest()
    rig.store(0, 1)
    fault.hold_up("buffer", { share = 0.5 })
    power.cycle()
    expect.fails(function() host.read(0, 8) end, rig.READ_ERROR)
    rig.format()
    rig.expect_lasting { [0] = rig.store(0, 1) }
  end,
}

scenario {
  name = "a drive that cannot tell what it has lost serves nothing until a format, unless its buffer was empty",
  platforms = { "ssd-plain", "ssd-encrypted", "nvme-crypt-integrity", "dshield" },
  set = WITH_CAPACITOR,
  run = function()
    local data = rig.store(0, 1)
    fault.hold_up("buffer", { tags = false })
    rig.rest()
    expect.equal(host.read(0, 8), data)
    rig.store(0, 1)
    fault.hold_up("buffer", { tags = false })
    for _ = 1, 2 do
      power.cycle()
      expect.fails(function() host.read(0, 8) end, "Access Denied")
      assert(rig.health().backup_failed)
    end
    rig.format()
    rig.expect_lasting { [0] = string.rep("\0", 4096), [8] = rig.store(8, 1) }
  end,
}

scenario {
  name = "D-Shield refuses a drive whose metadata it could not save, until it is formatted",
  platforms = { "dshield", "dshield-pro" },
  set = rig.small { ["ssd.count"] = 2 },
  run = function()
    local SECOND = { drive = 1 }
    local other = rig.store(0, 1, SECOND)
    rewrite()
    fault.hold_up("dshield", { share = 0.5 })
    for _ = 1, 2 do
      power.cycle()
      expect.fails(function() host.read(0, 8) end, "saved at a power cut")
      expect.fails(function() rig.store(0, 1) end, "saved at a power cut")
      expect.equal(host.read(0, 8, SECOND), other, "a drive that had nothing to save")
    end
    rig.format()
    rig.expect_lasting { [0] = rig.store(0, 1) }
  end,
}
