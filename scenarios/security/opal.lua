-- TCG Opal as an owner uses it, and through power cuts.

tags { "nightly" }

local opal, rig = require "_opal", require "_rig"

local opal_scenario = rig.encrypting_scenario

local function write() host.write(800, sim.random(512)) end

local function expect_shut()
  expect.fails(rig.read, "Access Denied")
  expect.fails(write, "Access Denied")
end

local function expect_factory_state()
  expect.equal(opal.discover(), { active = false, locked = false, shadowed = false })
  local _ <close> = opal.session(opal.ADMIN_SP, opal.SID, opal.MSID)
end

rig.scenario {
  name = "a drive that does not encrypt has no Opal",
  needs = "not drive-encryption",
  run = function()
    expect.fails(opal.discover, "Invalid Field")
    expect.fails(opal.take_ownership, "Invalid Field")
  end,
}

opal_scenario("an owned drive locks on request, at a power cycle and when it loses its link", function()
  local data = rig.store()
  expect_factory_state()
  opal.set_up()
  expect.equal(opal.try_session(opal.ADMIN_SP, opal.SID, opal.MSID), opal.NOT_AUTHORIZED)
  host.reset()
  expect.equal(rig.read(), data)
  for _, lock in ipairs { opal.lock, power.cycle, function() attacker.hot_plug() owner.unlock() end } do
    data = rig.store()
    lock()
    assert(opal.discover().locked and not owner.status().locked)
    expect_shut()
    expect.fails(function() rig.run { opcode = "format", nsid = 1 } end, "Access Denied")
    expect.fails(function() rig.download_piece(0, "1234") end, "Access Denied")
    opal.unlock()
    assert(not opal.discover().locked)
    expect.equal(rig.read(), data)
  end
end)

opal_scenario("the password alone does not open the drive: the host's keys come first", function()
  local data = rig.store()
  opal.set_up()
  attacker.steal()
  power.on()
  expect.fails(opal.unlock, "the method's status")
  expect_shut()
  expect.fails(function() owner.unlock { keys = { [0] = sim.random(32) } } end, "Access Denied")
  owner.unlock()
  opal.unlock()
  expect.equal(rig.read(), data)
end)

opal_scenario("a write lock leaves reads, and nothing is served where a shadow MBR would show", function()
  local data = rig.store()
  opal.set_up()
  opal.set(opal.RANGE, { [opal.WRITE_LOCKED] = 1 })
  for _, refused in ipairs {
    write, function() host.trim(0, 8) end, function() rig.run { opcode = "format", nsid = 1 } end,
  } do
    expect.fails(refused, "Access Denied")
  end
  expect.equal(rig.read(), data)
  opal.set(opal.MBR, { [opal.MBR_ENABLE] = 1, [opal.MBR_DONE] = 1 })
  power.cycle()
  opal.unlock()
  assert(opal.discover().shadowed)
  expect_shut()
  opal.set(opal.MBR, { [opal.MBR_DONE] = 1 })
  expect.equal(rig.read(), data)
end)

opal_scenario("an active Locking SP forbids a sanitize, a cryptographic Format and a change of the code", function()
  local data = rig.store()
  opal.set_up()
  expect.fails(function() rig.start_sanitize(rig.BLOCK_ERASE) end, "Access Denied")
  expect.fails(rig.format_cryptographically, "Access Denied")
  if sim.has "acm" then expect.fails(function() owner.change_code(sim.random(16)) end, "Command Sequence Error") end
  expect.equal(rig.read(), data)
end)

opal_scenario("after five wrong passwords even the right one must wait for a power cycle", function()
  opal.set_up()
  for _, wrong in ipairs { "", opal.MSID, opal.PASSWORD .. "\0", opal.PASSWORD:sub(2), ("x"):rep(1000) } do
    expect.equal(opal.try_session(opal.LOCKING_SP, opal.ADMIN1, wrong), opal.NOT_AUTHORIZED)
  end
  attacker.hot_plug()
  owner.unlock()
  expect.equal(opal.try_session(opal.LOCKING_SP, opal.ADMIN1, opal.PASSWORD), opal.LOCKED_OUT)
  power.cycle()
  opal.unlock()
end)

opal_scenario("each revert destroys the data, and leaves a drive that works at once and after a cut", function()
  for _, revert in ipairs {
    function() opal.revert(opal.SID, opal.PASSWORD) end,
    function() power.cycle() opal.revert(opal.PSID_AUTHORITY, opal.PSID) end,
    function()
      expect.equal(opal.revert_locking(), opal.SUCCESS)
      opal.revert(opal.SID, opal.PASSWORD)
    end,
    function()
      attacker.steal()
      power.on()
      opal.revert(opal.PSID_AUTHORITY, opal.PSID)
      owner.remember()
      power.cycle()
    end,
    function() owner.revert() power.cycle() end,
  } do
    opal.set_up()
    rig.store()
    revert()
    expect_factory_state()
    expect.equal(rig.read(), rig.ZEROS)
    rig.expect_usable()
  end
end)

opal_scenario("locking drains a volatile buffer", function()
  opal.set_up()
  local data = rig.store()
  opal.lock()
  power.cycle()
  opal.unlock()
  expect.equal(rig.read(), data)
end, { ["ssd.buffer.kind"] = "volatile" })

opal_scenario("a revert brings a damaged drive back", function()
  opal.set_up()
  rig.damage()
  opal.unlock()
  expect.fails(rig.read, "Access Denied")
  opal.revert(opal.PSID_AUTHORITY, opal.PSID)
  expect.equal(rig.read(), rig.ZEROS)
  rig.expect_usable()
end, rig.DAMAGEABLE)

opal_scenario("a revert of a drive without a share leaves nothing that the host's keys decrypt", function()
  local _, samples = rig.store_and_sample()
  opal.set_up()
  rig.store()
  if not sim.has "acm" then
    local before = #samples
    for at = 0, rig.thief.BUFFER_SIZE - 1, 4096 do
      samples[#samples + 1] = attacker.read("buffer", at, 64):match(".*[^\0].*")
    end
    assert(#samples > before, "the samples missed the buffer")
  end
  opal.revert(opal.SID, opal.PASSWORD)
  expect.equal(rig.count_on_media(samples), 0)
end)

opal_scenario("RevertSP can keep the data of an unlocked drive, and the host can then have its code back", function()
  local data = rig.store()
  opal.set_up()
  opal.lock()
  expect.equal(opal.revert_locking(true), opal.FAIL)
  opal.unlock()
  expect.equal(opal.revert_locking(true), opal.SUCCESS)
  opal.revert(opal.SID, opal.PASSWORD)
  power.cycle()
  expect_factory_state()
  expect.equal(rig.read(), data)
  if not sim.has "acm" then return end
  local code = sim.random(16)
  power.explore {
    work = function() owner.change_code(code) end,
    check = function()
      owner.unlock { code = code }
      expect.equal(rig.read(), data)
    end,
  }
  expect.fails(function() owner.unlock { code = sim.random(16) } end, "Access Denied")
end)

opal_scenario("no cut in taking ownership, activating or changing the password loses the data", function()
  rig.format_cryptographically()
  local data, new = rig.store(), "another password"
  local _, outcomes = power.explore {
    work = function()
      opal.set_up()
      opal.set(opal.PIN_OF_ADMIN1, { [opal.PIN] = new })
    end,
    check = function()
      local state, outcome = opal.discover(), "inactive"
      if state.active then
        local old_opens, new_opens = pcall(opal.unlock), pcall(opal.unlock, new)
        assert(old_opens ~= new_opens)
        outcome = new_opens and "new password" or state.locked and "locked" or "active"
      else
        for _ = 1, 6 do owner.unlock() end -- An unlock must not use up the access code's tries.
      end
      expect.equal(rig.read(), data)
      return outcome
    end,
    second_one_in = 2,
  }
  assert(outcomes.inactive and outcomes.active and outcomes.locked and outcomes["new password"])
end)

opal_scenario("after any cut in a revert, the drive is its owner's with all its data, or new and empty", function()
  opal.set_up()
  local data = rig.store()
  power.cycle()
  local _, outcomes = power.explore {
    work = function() opal.revert(opal.PSID_AUTHORITY, opal.PSID) end,
    check = function()
      if opal.discover().active then
        expect_shut()
        opal.unlock()
        expect.equal(rig.read(), data)
        return "owned"
      end
      expect_factory_state()
      expect.equal(rig.read(), rig.ZEROS)
      rig.expect_usable()
      return "new"
    end,
    second_one_in = 32,
  }
  assert(outcomes.owned and outcomes.new)
end)

rig.encrypting_scenario("a cryptographic Format that waits behind Activate is refused, and erases nothing", function()
  local data = rig.store()
  opal.take_ownership()
  local session = opal.session(opal.ADMIN_SP, opal.SID, opal.PASSWORD)
  local packet = opal.packet(session, opal.call_tokens(opal.LOCKING_SP, opal.ACTIVATE))
  local activate = host.submit { opcode = "security_send", cdw10 = 0x011000 << 8, cdw11 = #packet, data = packet }
  expect.fails(rig.format_cryptographically, "Access Denied")
  host.wait(activate)
  expect.equal(rig.read(), data)
end)

scenario {
  name = "Opal and firmware updates work beneath encryption on the host",
  needs = { "drive", "block-encryption" },
  set = { ["ssd.capacity"] = "256MiB", ["ssd.encryption"] = "before-buffer" },
  run = function()
    opal.set_up()
    local data = rig.store()
    opal.lock()
    power.cycle()
    expect.fails(rig.read)
    opal.unlock()
    expect.equal(rig.read(), data)
    opal.revert(opal.SID, opal.PASSWORD)
    rig.run { opcode = "format", nsid = 1 }
    rig.expect_usable()
    rig.update(owner.firmware_update("ssd-update"))
    power.cycle()
    expect.equal(rig.revision(), "1.1")
  end,
}
