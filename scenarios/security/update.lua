-- Firmware Image Download and Firmware Commit.

tags { "nightly" }

local rig = require "_rig"

local function slots()
  local info, first, second = string.unpack("Bxxxxxxxc8c8", rig.log(3))
  return { running = info & 7, next = info >> 4, first:match("[%d.]*"), second:match("[%d.]*") }
end

local function expect_bad_image(image)
  rig.download(image)
  expect.fails(function() rig.commit(2, rig.REPLACE_AND_ACTIVATE) end, "Invalid Firmware Image")
end

rig.scenario {
  name = "an update runs from the next power cycle, keeps the data, and can be taken back",
  tags = { "smoke" },
  run = function()
    local data = rig.store()
    expect.equal(slots(), { running = 1, next = 0, "1.0", "" })
    rig.download(owner.firmware_update("ssd-update"))
    rig.commit(2, rig.REPLACE)
    power.cycle()
    expect.equal(slots(), { running = 1, next = 0, "1.0", "1.1" })
    rig.activate(2, rig.ACTIVATE)
    host.reset()
    expect.equal({ rig.revision(), slots().next }, { "1.0", 2 })
    power.cycle()
    expect.equal({ rig.revision(), slots().running, rig.read() }, { "1.1", 2, data })
    rig.activate(1, rig.ACTIVATE_NOW)
    power.cycle()
    expect.equal({ rig.revision(), rig.read() }, { "1.0", data })
  end,
}

rig.scenario {
  name = "bad pieces, slots and images are refused, and a locked drive takes no update",
  run = function()
    local image = owner.firmware_update("ssd-update")
    expect.fails(function() rig.commit(2, rig.REPLACE) end, "Invalid Firmware Image")
    expect.fails(function() rig.commit(2, rig.ACTIVATE) end, "Invalid Firmware Image")
    for _, bad in ipairs { sim.random(4096), image:sub(1, 8192), owner.firmware_update("boot-rom") } do
      expect_bad_image(bad)
    end

    rig.download(image)
    expect.fails(function() rig.download_piece(#image + 4, "hole") end, "Invalid Field")
    expect.fails(function() rig.download_piece(4 * 0xffffffff, "far!") end, "Invalid Field")
    expect.equal(rig.run { opcode = "firmware_download", cdw11 = 1, data = "over", may_fail = true }.status, 0x114)
    expect.fails(function() rig.commit(1, rig.REPLACE) end, "Invalid Firmware Slot")
    expect.fails(function() rig.commit(3, rig.REPLACE) end, "Invalid Firmware Slot")
    expect.fails(function() rig.commit(2, 6) end, "Invalid Field")
    if sim.has "drive-encryption" then
      owner.lock()
      expect.fails(function() rig.download(image) end, "Access Denied")
      expect.fails(function() rig.commit(2, rig.REPLACE) end, "Access Denied")
      owner.unlock()
    end
    expect.equal(slots(), { running = 1, next = 0, "1.0", "" })

    rig.activate(0, rig.ACTIVATE_NOW)
    power.cycle()
    expect.equal(rig.revision(), "1.1", "the download outlasts the refusals")
  end,
}

rig.scenario {
  name = "a reset discards a download, and an update that waits for a power cycle keeps a sanitize out",
  run = function()
    local data, image = rig.store(), owner.firmware_update("ssd-update")
    rig.download(image)
    host.reset()
    expect.fails(function() rig.commit(2, rig.REPLACE_AND_ACTIVATE) end, "Invalid Firmware Image")
    rig.update(image)
    expect.fails(function() rig.start_sanitize(rig.BLOCK_ERASE) end, "Requires Conventional Reset")
    expect.equal(rig.read(), data)
    power.cycle()
    rig.sanitize(rig.BLOCK_ERASE)
  end,
}

rig.scenario {
  name = "a drive with a public key takes only what that key signed, to the bit",
  set = rig.SIGNED_ONLY,
  run = function()
    local signed = owner.firmware_update("ssd-update", { signing_key = rig.SIGNING_KEY })
    expect_bad_image(owner.firmware_update("ssd-update"))
    expect_bad_image(owner.firmware_update("ssd-update", { signing_key = sim.random(32) }))
    expect_bad_image((signed:gsub("1%.1     ", "1.0     ")))
    power.cycle()
    expect.equal(slots(), { running = 1, next = 0, "1.0", "" })
    rig.update(signed)
    power.cycle()
    expect.equal(rig.revision(), "1.1")
  end,
}

rig.scenario {
  name = "after any cut in an update of the running slot, the drive runs the old firmware or the new, with its data",
  run = function()
    local first = owner.firmware_update("ssd-update")
    rig.update(first)
    power.cycle()
    local data, is_committed = rig.store(), false
    local _, outcomes = power.explore {
      work = function()
        rig.update((first:gsub("1%.1     ", "1.2     ")))
        is_committed = true
      end,
      check = function()
        local revision = rig.revision()
        assert(revision == "1.2" or revision == "1.1" and not is_committed, revision)
        expect.equal(slots(), { running = 2, next = 0, "1.0", revision })
        expect.equal(rig.read(), data)
        return revision
      end,
    }
    assert(outcomes["1.1"] and outcomes["1.2"])
  end,
}
