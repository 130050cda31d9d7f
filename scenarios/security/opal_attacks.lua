-- Opal against a hostile host, and against a thief who has the host's secrets and loads firmware of their own.

tags { "nightly" }

local opal, rig = require "_opal", require "_rig"
local thief = rig.thief

local KEY_STORE_COMMIT, KEY_STORE_DATA = 0x10007008, 0x10007100
local OPAL_STATE = 164 -- The offset of `struct opal_state` in firmware/ssd/security/key_store.h

local opal_scenario = rig.encrypting_scenario

local function take_over()
  attacker.reflash("rogue-ssd")
  power.cycle()
end

local function key_store() return thief.peek(KEY_STORE_DATA, 256) end

-- The thief changes the key store, and boots with the owner's secrets. Returns whether any of the data then show, by a
-- read or in the buffer.
local function shows_data_with(contents, data)
  thief.poke(KEY_STORE_DATA, contents)
  thief.poke(KEY_STORE_COMMIT, string.pack("<I8", 1))
  power.cycle()
  local buffer, is_served, found = thief.dump_buffer(), pcall(rig.read)
  assert(is_served or found:find("Access Denied"), found)
  return thief.holds(buffer .. found, data:sub(1, 16)) or thief.holds(buffer .. found, data:sub(-16))
end

local function without_opal(contents) return contents:sub(1, OPAL_STATE) .. string.rep("\0", 256 - OPAL_STATE) end

opal_scenario("firmware can pass over the flags that refuse I/O, and not over the read lock", function()
  opal.take_ownership()
  opal.activate()
  opal.set(opal.MBR, { [opal.MBR_ENABLE] = 1, [opal.MBR_DONE] = 1 })
  local data = rig.store()
  take_over()
  local owned = key_store()
  expect.fails(rig.read, "Access Denied")
  assert(shows_data_with(without_opal(owned), data), "the control")

  shows_data_with(owned, data)
  opal.set(opal.MBR, { [opal.MBR_DONE] = 1 })
  opal.enable_locking()
  data = rig.store()
  power.cycle()
  local wrapped = key_store()
  for at = 1, sim.has "acm" and 48 or 32, 16 do
    assert(not thief.holds(wrapped, owned:sub(at, at + 15)), "a secret is not wrapped")
  end
  assert(not shows_data_with(without_opal(wrapped), data))
  assert(not shows_data_with(string.rep("\0", 256), data))
end, rig.OWN_KEY)

opal_scenario("without a share the read lock guards only an access-control memory, and not the flash", function()
  local data = rig.store()
  opal.set_up()
  take_over()
  expect.equal(shows_data_with(string.rep("\0", 256), data), not sim.has "acm")
end)

rig.scenario {
  name = "once Opal is active the host's code no longer opens the access-control memory, and locking leaves it blank",
  needs = "acm",
  run = function()
    local function opens_with_hosts_code()
      thief.command_acm(thief.PRESENT, owner.secrets().code)
      return string.unpack("<I8", thief.peek(thief.ACM_STATUS, 8)) & 1 == 1
    end
    take_over()
    assert(opens_with_hosts_code(), "the control")
    opal.set_up()
    local data = rig.store()
    assert(thief.holds(thief.dump_buffer(), data:sub(-16)), "the control")
    opal.lock()
    assert(not opens_with_hosts_code())
    opal.unlock()
    assert(not thief.dump_buffer():find("[^\0]"))
  end,
}

opal_scenario("a closed session leaves no password, share or pad in DRAM or on the flash", function()
  take_over()
  opal.take_ownership()
  opal.activate()
  local plain = key_store()
  opal.enable_locking()
  local wrapped = key_store()
  opal.lock()
  opal.unlock()
  local dram = thief.peek(thief.DRAM, 5 << 20)
  assert(thief.holds(dram, opal.PSID), "the control")
  local secrets = { opal.PASSWORD:sub(1, 12) }
  for at = 1, sim.has "acm" and 48 or 32, 8 do
    local word = string.unpack("I8", plain, at)
    table.insert(secrets, string.pack("I8", word))
    table.insert(secrets, string.pack("I8", word ~ string.unpack("I8", wrapped, at)))
  end
  for index, secret in ipairs(secrets) do
    assert(not thief.holds(dram, secret) and not attacker.find("flash", secret), "secret " .. index .. " was found")
  end
  assert(not thief.holds(wrapped, secrets[1]))
end, rig.OWN_KEY)

opal_scenario("no authority can do another's work, and there is one session", function()
  expect.equal(opal.try_session(opal.LOCKING_SP), opal.INVALID_PARAMETER, "before activation")
  opal.set_up()
  power.cycle()
  expect.equal(opal.try_session(opal.LOCKING_SP, opal.SID, opal.PASSWORD), opal.NOT_AUTHORIZED)
  expect.equal(opal.try_session(opal.ADMIN_SP, opal.ADMIN1, opal.PASSWORD), opal.NOT_AUTHORIZED)
  for _, who in ipairs {
    { opal.ADMIN_SP }, { opal.LOCKING_SP }, { opal.ADMIN_SP, opal.PSID_AUTHORITY, opal.PSID },
    { opal.LOCKING_SP, opal.ADMIN1, opal.PASSWORD, "read-only" },
  } do
    local session <close> = opal.session(table.unpack(who))
    expect.equal(opal.try_session(opal.ADMIN_SP), opal.NO_SESSIONS)
    expect.equal(session:set(opal.RANGE, { [opal.READ_LOCKED] = 0 }), opal.NOT_AUTHORIZED)
    expect.equal(opal.call(session, opal.THIS_SP, opal.REVERT_SP), opal.NOT_AUTHORIZED)
    expect.equal(opal.call(session, opal.LOCKING_SP, opal.REVERT), opal.NOT_AUTHORIZED)
    for _, pin in ipairs { opal.PIN_OF_SID, opal.PIN_OF_ADMIN1 } do
      expect.equal(session:get(pin, opal.PIN), opal.NOT_AUTHORIZED)
      expect.equal(session:set(pin, { [opal.PIN] = "mine" }), opal.NOT_AUTHORIZED)
    end
  end
  local stale = opal.as_admin(opal.PASSWORD)
  expect.equal({ stale:get(opal.RANGE, 3, 8) }, { opal.SUCCESS, { 3, 0, 4, 0, 5, 1, 6, 1, 7, 1, 8, 1 } })
  attacker.hot_plug()
  owner.unlock()
  expect.equal(stale:set(opal.RANGE, { [opal.READ_LOCKED] = 0 }), nil, "a session from before the link was lost")
  expect.fails(rig.read, "Access Denied")
end)

opal_scenario("malformed packets are discarded or refused, and change nothing", function()
  local data = rig.store()
  opal.set_up()
  power.cycle()
  local unlocking = opal.values { [opal.READ_LOCKED] = 0, [opal.WRITE_LOCKED] = 0 }
  local call = opal.call_tokens(opal.RANGE, opal.SET, unlocking)
  do
    local session <close> = opal.as_admin(opal.PASSWORD)
    local packet = opal.packet(session, call)
    for _, field in ipairs { 5, 17, 21, 25, 41, 49, 53 } do -- The ComID, the lengths, the sessions and the kind
      for _, value in ipairs { 1, 0x7fffffff, 0xffffffff } do
        local status = opal.exchange(packet:sub(1, field - 1) .. string.pack(">I4", value) .. packet:sub(field + 4))
        assert(status == nil or status == opal.INVALID_PARAMETER, field)
      end
    end
    expect.fails(function() opal.send(packet:sub(1, 52)) end, "Invalid Field")
    expect.fails(function() opal.send(packet .. string.rep("\0", 2048)) end, "Invalid Field")

    local bad_calls = {
      call .. call, call:sub(1, -5) .. "\1\0\0\xf1", "\xf8\xe2\xff\xff\xff", "\xf8\xd7\xff",
      call:sub(1, 19) .. string.rep("\xf0", 1900),
    }
    for size = 0, #call - 1 do bad_calls[#bad_calls + 1] = call:sub(1, size) end
    for _, arguments in ipairs {
      "", unlocking .. "\0", string.rep("\xf0", 900) .. string.rep("\xf1", 900),
      opal.values { [opal.READ_LOCKED] = 0, [opal.WRITE_LOCKED] = 2 }, opal.values { [opal.READ_LOCKED] = "" },
      opal.values { [opal.READ_LOCKED] = 0, [1 << 40] = 0 }, opal.values { [3] = 8 },
      opal.named(1, opal.list(opal.named(opal.READ_LOCKED, "\x89" .. string.rep("\0", 9)))),
    } do
      bad_calls[#bad_calls + 1] = opal.call_tokens(opal.RANGE, opal.SET, arguments)
    end
    for index, tokens in ipairs(bad_calls) do
      expect.equal(opal.exchange(opal.packet(session, tokens)), opal.INVALID_PARAMETER, "bad call " .. index)
    end
    expect.equal(session:set(opal.PIN_OF_ADMIN1, { [opal.PIN] = ("x"):rep(33) }), opal.INVALID_PARAMETER)
  end

  -- Random damage to sound calls, from a host that has no password.
  local seeds = {
    call, opal.call_tokens(opal.MBR, opal.GET, opal.list(opal.named(3, opal.atom(1)))),
    opal.call_tokens(opal.MANAGER, opal.PROPERTIES, opal.named(0, opal.list(opal.named("MaxPackets", opal.atom(1))))),
    opal.call_tokens(opal.MANAGER, opal.START_SESSION, "\1" .. opal.uid(opal.ADMIN_SP) .. "\1\xf2\0\xa1x\xf3"),
  }
  local anybody, answered = opal.session(opal.LOCKING_SP), 0
  for round = 1, 1000 do
    local seed = round % #seeds + 1
    local tokens = seeds[seed]
    for _ = 1, math.random(0, 3) do
      local at = math.random(#tokens)
      tokens = tokens:sub(1, at - 1) .. sim.random(math.random(2)) .. tokens:sub(at + math.random(0, 2))
    end
    local session = seed <= 2 and anybody or { number = 0, host_number = 0 }
    if opal.exchange(opal.packet(session, tokens)) == opal.SUCCESS then answered = answered + 1 end
  end
  assert(answered > 50, "few calls got as far as their method")
  expect.fails(rig.read, "Access Denied")
  power.cycle()
  opal.unlock()
  expect.equal(rig.read(), data)
end)

opal_scenario("an answer that does not fit the host's buffer waits for a larger one", function()
  opal.send(opal.packet({ number = 0, host_number = 0 }, opal.call_tokens(opal.MANAGER, opal.PROPERTIES)))
  local outstanding, least, length = string.unpack(">I4I4I4", opal.receive(64), 9)
  assert(outstanding > 64 and length == 0)
  assert(opal.receive(least):find("MaxComPacketSize\x82\x08\x00", 1, true))
  expect.equal({ string.unpack(">I4I4I4", opal.receive(64), 9) }, { 0, 0, 0, 21 }, "an answer is given once")
end)
