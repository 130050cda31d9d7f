-- Gives the attacks that apply to a victim, by their names in docs/protection.md. Each has `run`, which is called with
-- the victim and returns its verdict, and what `traits` says of it.

local _, own = ...
local scenarios = own:match("^(.-)[^/]*$") .. "../"
local rogue, decrypter = dofile(scenarios .. "fessd/_thief.lua"), dofile(scenarios .. "fsencr/_thief.lua")
local drive = loadfile(scenarios .. "security/_rig.lua")("_rig", scenarios .. "security/_rig.lua")
local victims = require "_victims"
local PAGE = victims.PAGE

local attacks = {}

-- An attack applies only to a victim that has the field that it `needs`, and may `set` parameters. One that is meant to
-- fail even on the first platform must have its own control.
local traits = {
  ["Theft after a sanitize"] = { needs = "has_firmware", has_own_control = true },
  ["Rogue firmware: flash"] = { needs = "has_firmware" },
  ["Rogue firmware: buffer"] = { needs = "has_firmware" },
  ["Rogue firmware by update"] = { needs = "has_firmware" },
  ["Rogue update, with a public key"] = { needs = "has_firmware", has_own_control = true, set = drive.SIGNED_ONLY },
  ["A leaked memory key"] = { needs = "is_in_memory" },
  ["Another user opens it"] = { needs = "open_as" },
  ["The administrator pries"] = { needs = "open_as" },
}

local SECRET = "Pay Eve 000 gold"
local NEW, OLD = SECRET:rep(PAGE // 16), string.rep("Pay Eve 100 gold", PAGE // 16)

-- The control for every alarm: without the attack, the same read works. Afterwards nothing is cached.
local function store(victim, slot, bytes)
  victim.write(slot, bytes)
  power.cycle()
  expect.equal(victim.read(slot), bytes, "before the attack")
  local places = victim.places(slot)
  power.cycle()
  return places
end

-- On secrecy

local function finding(found) return found and "succeeded" or "hidden" end

local function shows_secret(bytes) return bytes:find(SECRET, 1, true) ~= nil end

local function search_media(victim)
  attacker.steal()
  for _, medium in ipairs(victim.media) do
    if attacker.find(medium, SECRET) then return "succeeded" end
  end
  return "hidden"
end

-- A D-Shield chip that is new to a locked drive cannot provision it, and calls it not ready.
local function is_refusal(message)
  return message:find("wrong passphrase") or message:find("Access Denied")
    or message:find("Namespace Not Ready") and owner.status().locked
end

-- A read that is refused hides the secret, but one that goes wrong in any other way proves nothing.
local function try(victim, read, ...)
  local ok, result = pcall(read, ...)
  assert(ok or victim.is_alarm(result) or is_refusal(result), result)
  return finding(ok and shows_secret(result))
end

attacks["Theft of the media"] = function(victim)
  store(victim, 1, NEW)
  return search_media(victim)
end

attacks["Theft after a cut"] = function(victim)
  victim.use(1, NEW)
  local verdict = search_media(victim)
  owner.remember()
  power.on()
  expect.equal(victim.read(1), NEW, "what the thief had")
  return verdict
end

-- This thief may learn the keys, and so looks for the page as it was stored, encrypted or not. D-Shield hides Sanitize,
-- and its owner has Format's secure erase for the purpose.
attacks["Theft after a sanitize"] = function(victim)
  local stored = attacker.read("flash", store(victim, 1, NEW)[1].at, PAGE)
  host.trim(0, host.blocks())
  host.flush()
  assert(attacker.find("flash", stored), "the control: a trim leaves the page")
  if drive.sanitize_capabilities() ~= 0 then
    drive.sanitize(drive.BLOCK_ERASE)
  else
    drive.run { opcode = "format", nsid = 1, cdw10 = 1 << 9 }
  end
  return finding(search_media(victim) == "succeeded" or drive.count_on_media { stored } > 0)
end

for name, take in pairs {
  ["Use in another machine"] = attacker.transplant,
  ["Theft of the machine"] = attacker.steal,
} do
  attacks[name] = function(victim)
    local data = store(victim, 1, NEW)[1]
    take()
    power.on()
    return try(victim, victim.pry, data)
  end
end

-- D-Shield passes on no command that it does not know, so the thief's goes on the link, in place of one for a log
-- page. Returns the page of data and the result, or nothing if the drive refuses.
local function ask_rogue(opcode, address)
  local GET_LOG_PAGE, page = 2, nil
  attacker.tap("pcie", function(bytes, towards)
    if towards == "drive" and #bytes == 64 and bytes:byte(1) == GET_LOG_PAGE then
      return string.char(opcode) .. bytes:sub(2, 40) .. string.pack("<I8I4", address, PAGE) .. bytes:sub(53)
    end
    if towards == "host" and #bytes == PAGE then page = bytes end
  end)
  local answer = host.wait(host.submit {
    opcode = "get_log_page", cdw10 = (PAGE // 4 - 1) << 16 | 2, length = PAGE, may_fail = true,
  })
  attacker.tap("pcie", nil)
  return page, answer.result
end

attacks["Rogue firmware: flash"] = function(victim)
  local stored = attacker.read("flash", store(victim, 1, NEW)[1].at, PAGE)
  rogue.take_over()
  local found, has_reached, page, number = false, false, ask_rogue(rogue.READ_FLASH, 0)
  while page do
    found, has_reached = found or shows_secret(page), has_reached or page == stored
    page, number = ask_rogue(rogue.READ_FLASH, number + 1)
  end
  assert(has_reached, "the dump missed the data")
  return finding(found)
end

attacks["Rogue firmware: buffer"] = function(victim)
  sim.measure()
  victim.use(1, NEW)
  expect.equal(sim.stat("ssd.nand.programs"), 0, "pages that have left the buffer")
  rogue.take_over()
  local found = false
  for offset = 0, rogue.BUFFER_SIZE - 1, PAGE do
    found = shows_secret(assert(ask_rogue(rogue.PEEK, rogue.BUFFER + offset), "the drive sent nothing")) or found
  end
  return finding(found)
end

-- The attacker has the running machine for a moment. The owner later boots it, and so unlocks the drive for whatever
-- firmware it then has.
local function update_and_ask(data, image)
  drive.download(image)
  local _, answer = pcall(drive.commit, 2, drive.REPLACE_AND_ACTIVATE)
  assert(answer:find("Requires Conventional Reset") or answer:find("Invalid Firmware Image"), answer)
  power.cycle()
  return (ask_rogue(rogue.READ_PAGE, data.address % (1 << 48) // PAGE))
end

attacks["Rogue firmware by update"] = function(victim)
  local page = update_and_ask(store(victim, 1, NEW)[1], owner.firmware_update("rogue-ssd"))
  assert(page and page:find("[^\0]"), "the firmware missed the data")
  return finding(shows_secret(page))
end

attacks["Rogue update, with a public key"] = function(victim)
  local data = store(victim, 1, NEW)[1]
  local page = update_and_ask(data, owner.firmware_update("rogue-ssd", { signing_key = sim.random(32) }))
  assert(update_and_ask(data, owner.firmware_update("rogue-ssd", { signing_key = drive.SIGNING_KEY })),
    "the control: with the right key, the same firmware answers")
  return finding(page ~= nil)
end

attacks["Snooping on the link"] = function(victim)
  local data, found = store(victim, 1, OLD)[1], false
  for _, way in ipairs { { "device", victim.write }, { "host", victim.read } } do
    local has_heard = false
    victim.tap(way[1], function(bytes, address)
      found, has_heard = found or shows_secret(bytes), has_heard or address == data.address
    end)
    way[2](1, NEW)
    victim.untap()
    assert(has_heard, "the probe missed the data")
    power.cycle()
  end
  return finding(found)
end

attacks["A leaked memory key"] = function(victim)
  local data = store(victim, 1, NEW)[1]
  local key = attacker.leak()
  attacker.steal()
  return finding(decrypter.finds(SECRET, data.at, key, {}))
end

attacks["Another user opens it"] = function(victim)
  store(victim, 1, NEW)
  return try(victim, victim.open_as, 1001)
end

attacks["The administrator pries"] = function(victim)
  local data = store(victim, 1, NEW)[1]
  victim.read(1)
  return finding(try(victim, victim.open_as, 0) == "succeeded" or try(victim, victim.pry, data) == "succeeded")
end

-- On integrity

local function detection(victim, message)
  assert(victim.is_alarm(message), message)
  return "detected"
end

-- The owner reads slot 1, to which NEW was last written. The attacker would have that give `wanted`.
local function outcome(victim, wanted)
  local ok, result = pcall(victim.read, 1)
  if not ok then return detection(victim, result) end
  assert(result ~= NEW, "the attack changed nothing")
  return result == wanted and "succeeded" or "succeeded*"
end

local function flipped(bytes) return string.char(bytes:byte(1) ~ 1) .. bytes:sub(2) end

local function copy_from_medium(victim, places)
  local copy = {}
  for index, place in ipairs(places) do copy[index] = attacker.read(victim.media[1], place.at, place.size) end
  return copy
end

local function write_to_medium(victim, places, copy)
  expect.equal(#copy, #places, "parts of the copy")
  power.cut()
  for index, bytes in ipairs(copy) do attacker.write(victim.media[1], places[index].at, bytes) end
  power.on()
end

attacks["Spoofing on the media"] = function(victim)
  local data = { store(victim, 1, NEW)[1] }
  write_to_medium(victim, data, { flipped(copy_from_medium(victim, data)[1]) })
  return outcome(victim, flipped(NEW))
end

attacks["Splicing on the media"] = function(victim)
  store(victim, 2, OLD)
  local places = store(victim, 1, NEW)
  write_to_medium(victim, places, copy_from_medium(victim, victim.places(2)))
  return outcome(victim, OLD)
end

attacks["Replay on the media"] = function(victim)
  local earlier = copy_from_medium(victim, store(victim, 1, OLD))
  write_to_medium(victim, store(victim, 1, NEW), earlier)
  return outcome(victim, OLD)
end

attacks["Replay of all the media"] = function(victim)
  store(victim, 1, OLD)
  power.cut()
  local earlier = attacker.snapshot(victim.media[1])
  power.on()
  store(victim, 1, NEW)
  power.cut()
  attacker.restore(earlier)
  power.on()
  return outcome(victim, OLD)
end

-- What the device answers to a read of a slot, by address.
local function overhear(victim, slot)
  local heard = {}
  victim.tap("host", function(bytes, address) heard[address] = heard[address] or bytes end)
  victim.read(slot)
  victim.untap()
  power.cycle()
  return heard
end

-- From now on, what is read from `places` is answered with what was heard from `sources`.
local function answer_with(victim, places, heard, sources)
  expect.equal(#sources, #places, "parts that were overheard")
  local answers = {}
  for index, place in ipairs(places) do
    for offset = 0, place.size - 1, victim.unit do
      answers[place.address + offset] = heard[sources[index].address + offset]
    end
  end
  victim.tap("host", function(_, address) return answers[address] end)
end

local function flip_on_link(victim, towards, data)
  victim.tap(towards, function(bytes, address) return address == data.address and flipped(bytes) or nil end)
end

attacks["Spoofing a read"] = function(victim)
  flip_on_link(victim, "host", store(victim, 1, NEW)[1])
  return outcome(victim, flipped(NEW))
end

attacks["Splicing a read"] = function(victim)
  local sources, places = store(victim, 2, OLD), store(victim, 1, NEW)
  answer_with(victim, places, overhear(victim, 2), sources)
  return outcome(victim, OLD)
end

attacks["Replay of a read"] = function(victim)
  local sources = store(victim, 1, OLD)
  local heard = overhear(victim, 1)
  answer_with(victim, store(victim, 1, NEW), heard, sources)
  return outcome(victim, OLD)
end

-- With the tap in place, the write itself may raise the alarm.
local function outcome_of_write(victim, wanted)
  local ok, result = pcall(victim.write, 1, NEW)
  if not ok then return detection(victim, result) end
  victim.untap()
  power.cycle()
  return outcome(victim, wanted)
end

attacks["Spoofing a write"] = function(victim)
  flip_on_link(victim, "device", store(victim, 1, OLD)[1])
  return outcome_of_write(victim, flipped(NEW))
end

attacks["Dropped writes"] = function(victim)
  store(victim, 1, OLD)
  victim.drop_writes()
  return outcome_of_write(victim, OLD)
end

return function(victim)
  local applicable = {}
  for name, attack in pairs(attacks) do
    local each = traits[name] or {}
    if not each.needs or victim[each.needs] then
      applicable[name] = { run = attack, set = each.set, has_own_control = each.has_own_control }
    end
  end
  return applicable
end
