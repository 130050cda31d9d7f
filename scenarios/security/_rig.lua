-- What the scenarios here share: their drive, and the commands that erase and update it.

local _, own = ...
local folder = own:match("^(.-)[^/]*$")
local rig, tlc = { thief = dofile(folder .. "../fessd/_thief.lua") }, dofile(folder .. "../tlc/_drives.lua")

local TINY_DRIVE = {
  ["ssd.capacity"] = "1MiB", ["ssd.ftl.spare"] = 0.5, ["ssd.buffer.size"] = "32KiB",
  ["ssd.nand.channels"] = 2, ["ssd.nand.planes"] = 2, ["ssd.nand.pages_per_block"] = 4,
}

-- Declares a scenario on tiny drives that the host sees directly, with any further `needs` and settings.
function rig.scenario(fields)
  local function declare(name, drive, platforms)
    local all = { set = {} }
    for key, value in pairs(fields) do all[key] = all[key] or value end
    for _, each in ipairs { drive, fields.set or {} } do
      for key, value in pairs(each) do all.set[key] = value end
    end
    all.name, all.platforms, all.needs = name, platforms, { "drive", "not block-encryption", fields.needs }
    scenario(all)
  end
  declare(fields.name, TINY_DRIVE)
  declare(fields.name .. ", on TLC", tlc.settings(tlc.TINY, { own_key = false }), tlc.FAMILY)
end

function rig.encrypting_scenario(name, run, set)
  rig.scenario { name = name, needs = "drive-encryption", run = run, set = set }
end

rig.OWN_KEY, rig.DAMAGEABLE = { ["ssd.own_key"] = true }, { ["ssd.buffer.kind"] = "capacitor" }

rig.BLOCKS = 72
rig.ZEROS = string.rep("\0", 512 * rig.BLOCKS)

-- Writes the first BLOCKS, and leaves the last page of them in the buffer.
function rig.store()
  local data = sim.random(512 * rig.BLOCKS)
  host.write(0, data:sub(1, -4097))
  sim.wait("50ms")
  host.write(rig.BLOCKS - 8, data:sub(-4096))
  return data
end

function rig.read() return host.read(0, rig.BLOCKS) end

-- Some bytes from each page that the data put on the flash, and that are there as plaintext or as ciphertext. Nothing
-- that the drive writes for itself is as random.
function rig.store_and_sample()
  local data = rig.store()
  host.shut_down()
  power.cycle()
  local samples = {}
  for at = 0, math.maxinteger, 2048 do
    local exists, bytes = pcall(attacker.read, "flash", at, 64)
    if not exists then break end
    local seen, distinct = {}, 0
    for _, byte in ipairs { bytes:byte(1, -1) } do distinct, seen[byte] = distinct + (seen[byte] and 0 or 1), true end
    -- The record's key checks are random too, but have zeros after them.
    if distinct > 48 and not attacker.read("flash", at + 64, 256):find(string.rep("\0", 16), 1, true) then
      samples[#samples + 1] = bytes
    end
  end
  assert(#samples >= rig.BLOCKS // 8, "the samples missed the data")
  return data, samples
end

function rig.count_on_media(samples)
  local count = 0
  for _, sample in ipairs(samples) do
    if attacker.find("flash", sample) or attacker.find("buffer", sample) then count = count + 1 end
  end
  return count
end

-- A DAMAGEABLE drive loses its buffer's tags.
function rig.damage()
  rig.store()
  fault.hold_up("buffer", { tags = false })
  power.cycle()
end

-- The drive takes new data, and keeps them over a cut.
function rig.expect_usable()
  local data = rig.store()
  power.cycle()
  expect.equal(rig.read(), data, "new data")
end

function rig.run(command) return host.wait(host.submit(command)) end

function rig.log(id) return rig.run { opcode = "get_log_page", cdw10 = 127 << 16 | id, length = 512 }.data end

function rig.identify() return rig.run { opcode = "identify", cdw10 = 1, length = 4096 }.data end

-- Erasing

rig.EXIT_FAILURE, rig.BLOCK_ERASE, rig.OVERWRITE, rig.CRYPTO_ERASE, rig.UNRESTRICTED = 1, 2, 3, 4, 8

function rig.format_cryptographically(nsid) rig.run { opcode = "format", nsid = nsid or 1, cdw10 = 2 << 9 } end

-- SANICAP's bits for the three actions.
function rig.sanitize_capabilities() return string.unpack("<I4", rig.identify(), 329) & 7 end

function rig.start_sanitize(action) rig.run { opcode = "sanitize", cdw10 = action } end

function rig.sanitize_status()
  local progress, status, action = string.unpack("<I2I2I4", rig.log(0x81))
  local state = ({ [0] = "never", "done", "running", "failed" })[status & 7]
  return { state = state, progress = progress, action = action, is_erased = status & 0x100 ~= 0 }
end

function rig.await_sanitize()
  while rig.sanitize_status().state == "running" do sim.wait("2ms") end
  return rig.sanitize_status().state
end

function rig.sanitize(action)
  rig.start_sanitize(action)
  expect.equal(rig.await_sanitize(), "done")
end

-- Updating

rig.REPLACE, rig.REPLACE_AND_ACTIVATE, rig.ACTIVATE, rig.ACTIVATE_NOW = 0, 1, 2, 3

local function from_hex(text) return (text:gsub("..", function(byte) return string.char(tonumber(byte, 16)) end)) end

-- The first pair of RFC 8032's test vectors.
rig.SIGNING_KEY = from_hex "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
rig.SIGNED_ONLY = { ["ssd.boot.public_key"] = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a" }

function rig.download_piece(offset, bytes)
  rig.run { opcode = "firmware_download", cdw10 = #bytes // 4 - 1, cdw11 = offset // 4, data = bytes }
end

function rig.download(image)
  local PIECE = 32768
  for offset = 0, #image - 1, PIECE do rig.download_piece(offset, image:sub(offset + 1, offset + PIECE)) end
end

function rig.commit(slot, action) rig.run { opcode = "firmware_commit", cdw10 = action << 3 | slot } end

function rig.activate(slot, action)
  expect.fails(function() rig.commit(slot, action) end, "Requires Conventional Reset")
end

function rig.update(image)
  rig.download(image)
  rig.activate(2, rig.REPLACE_AND_ACTIVATE)
end

function rig.revision() return rig.identify():sub(65, 72):match("%S+") end

return rig
