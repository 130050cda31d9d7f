-- The power is cut at every change of non-volatile state, while metadata are dirty at every level of the tree and on
-- their way to the drive. The scoreboard judges the data, the alarms and the pads.

tags { "nightly" }

local rig = require "_rig"

-- Far enough apart to have different parents and grandparents, and more than the caches hold.
local PLACES = { 0, 28, 2048, 4096, 140000 }

local function settings(buffer)
  return {
    ["ssd.capacity"] = "128MiB", ["ssd.buffer.kind"] = buffer, ["ssd.buffer.size"] = "32KiB", ["ssd.nand.channels"] = 2,
    ["dshield.cmac_cache.size"] = "1KiB", ["dshield.tree_cache.size"] = "1KiB", ["host.harts"] = 1,
  }
end

local function write_all()
  for _, lba in ipairs(PLACES) do host.submit { opcode = "write", lba = lba, data = sim.random(4096) } end
  host.wait()
end

local function read_all()
  local before = sim.stat("io.verified_bytes")
  for _, lba in ipairs(PLACES) do host.read(lba, 8) end
  expect.equal(sim.stat("io.verified_bytes") - before, 4096 * #PLACES)
end

-- A counter that a lost write used shows as a repeated pad when the block is written again.
local function check()
  read_all()
  local settled = sim.stat("dshield.settled")
  write_all()
  read_all()
  return settled > 0 and "in doubt" or nil
end

for _, buffer in ipairs { "capacitor", "volatile" } do
  scenario {
    name = "flushed data survive every cut with no alarm and no repeated pad, behind a " .. buffer .. " buffer",
    platforms = rig.SHIELDED,
    set = settings(buffer),
    run = function()
      write_all()
      read_all()
      host.flush()
      sim.measure()
      local _, outcomes = power.explore {
        work = function()
          write_all()
          host.trim(4, 60)
          host.flush()
          write_all()
          host.shut_down()
          assert(sim.stat("dshield.metadata.writes") > #PLACES, "too few metadata were written back")
        end,
        check = check,
      }
      assert(outcomes["in doubt"], "no cut left a block in doubt")
    end,
  }
end

scenario {
  name = "a second cut, while the doubts of the first are being settled, loses nothing either",
  platforms = { "dshield-pro" },
  set = settings("volatile"),
  run = function()
    write_all()
    host.flush()
    write_all()
    power.cut_at { change = 6 }
    expect.fails(function()
      while true do write_all() end
    end, "the power was cut")
    power.on()
    power.explore { work = check, check = check }
  end,
}

scenario {
  name = "a cut during a format leaves the old contents or none",
  platforms = { "dshield" },
  set = settings("capacitor"),
  run = function()
    write_all()
    power.explore { work = function() host.wait(host.submit { opcode = "format", nsid = 1 }) end, check = check }
  end,
}

scenario {
  name = "provisioning begins again after a cut",
  platforms = { "dshield" },
  set = settings("capacitor"),
  run = function()
    local blocks = host.blocks()
    power.cut()
    for _, medium in ipairs { "flash", "buffer" } do attacker.erase(medium) end
    attacker.transplant()
    local points = power.explore {
      work = power.on,
      check = function()
        expect.equal(host.blocks(), blocks)
        check()
        rig.expect_no_findings()
      end,
    }
    assert(points > 10, "the drive was not laid out anew")
  end,
}

scenario {
  name = "after a shutdown the drive has all its metadata, and the NVRAM none",
  platforms = rig.SHIELDED,
  set = settings("volatile"),
  run = function()
    write_all()
    power.cut()
    assert(attacker.read("nvram", 0, 512) ~= rig.zeros(1), "a cut saved nothing")
    power.on()
    write_all()
    host.shut_down()
    power.cut()
    expect.equal(attacker.read("nvram", 0, 512), rig.zeros(1))
    power.on()
    read_all()
  end,
}
