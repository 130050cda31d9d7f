-- A host's side of TCG Opal. firmware/abi/opal.h has the same constants.

local opal = {
  MSID = "COFFER-MSID", PSID = "COFFER0PSID000000000000000000000",
  SUCCESS = 0, NOT_AUTHORIZED = 1, NO_SESSIONS = 7, INVALID_PARAMETER = 0x0c, LOCKED_OUT = 0x12, FAIL = 0x3f,
  THIS_SP = 1, MANAGER = 0xff, ADMIN_SP = 0x20500000001, LOCKING_SP = 0x20500000002,
  SID = 0x900000006, ADMIN1 = 0x900010001, PSID_AUTHORITY = 0x90001ff01,
  PIN_OF_SID = 0xb00000001, PIN_OF_MSID = 0xb00008402, PIN_OF_ADMIN1 = 0xb00010001,
  RANGE = 0x80200000001, MBR = 0x80300000001,
  PROPERTIES = 0xff01, START_SESSION = 0xff02, REVERT_SP = 0x600000011, GET = 0x600000016, SET = 0x600000017,
  REVERT = 0x600000202, ACTIVATE = 0x600000203,
  PIN = 3, MBR_ENABLE = 1, MBR_DONE = 2,
  READ_LOCK_ENABLED = 5, WRITE_LOCK_ENABLED = 6, READ_LOCKED = 7, WRITE_LOCKED = 8,
}

local COMID, HEADERS, NO_SESSION = 0x1000, 56, { number = 0, host_number = 0 }

-- Tokens

function opal.atom(value)
  if type(value) == "string" then return string.pack(">I2", 0xd000 | #value) .. value end
  return value < 64 and string.char(value) or string.pack(">BI8", 0x88, value)
end

function opal.uid(number) return string.pack(">BI8", 0xa8, number) end

function opal.list(tokens) return "\xf0" .. tokens .. "\xf1" end

function opal.named(name, tokens) return "\xf2" .. opal.atom(name) .. tokens .. "\xf3" end

function opal.call_tokens(object, method, arguments)
  return "\xf8" .. opal.uid(object) .. opal.uid(method) .. opal.list(arguments or "") .. "\xf9" .. opal.list("\0\0\0")
end

-- The numbers and strings among some tokens.
local function atoms_of(tokens)
  local atoms, at = {}, 1
  while at <= #tokens do
    local first = tokens:byte(at)
    at = at + 1
    if first < 0x40 then
      atoms[#atoms + 1] = first
    elseif first < 0xc0 then
      atoms[#atoms + 1], at = string.unpack((first < 0xa0 and ">I" or "c") .. (first & 15), tokens, at)
    elseif first == 0xd0 then
      atoms[#atoms + 1], at = string.unpack("s1", tokens, at)
    end
  end
  return atoms
end

-- Packets

function opal.packet(session, tokens)
  local subpacket = string.pack(">I8I4", 0, #tokens) .. tokens .. string.rep("\0", -#tokens % 4)
  local packet = string.pack(">I4I4I8I4s4", session.number, session.host_number, 0, 0, subpacket)
  return string.pack(">I4I2I2I8s4", 0, COMID, 0, 0, packet)
end

function opal.send(bytes)
  host.wait(host.submit { opcode = "security_send", cdw10 = 1 << 24 | COMID << 8, cdw11 = #bytes, data = bytes })
end

function opal.receive(length, comid)
  local cdw10 = 1 << 24 | (comid or COMID) << 8
  return host.wait(host.submit { opcode = "security_receive", cdw10 = cdw10, cdw11 = length, length = length }).data
end

-- Returns the method's status and the atoms before it, or nothing if the answer has none.
function opal.exchange(bytes)
  opal.send(bytes)
  local atoms = atoms_of(string.unpack(">s4", opal.receive(2048), HEADERS - 3))
  if #atoms < 3 then return nil end
  return atoms[#atoms - 2], table.move(atoms, 1, #atoms - 3, 1, {})
end

function opal.call(session, ...) return opal.exchange(opal.packet(session or NO_SESSION, opal.call_tokens(...))) end

function opal.discover()
  local page, features, at = opal.receive(512, 1), {}, 49
  while at <= 4 + string.unpack(">I4", page) do
    local code, data
    code, data, at = string.unpack(">I2xs1", page, at)
    features[code] = data
  end
  expect.equal(string.unpack(">I2", features[0x203]), COMID, "Opal 2's ComID")
  local bits = features[2]:byte()
  return { active = bits & 2 ~= 0, locked = bits & 4 ~= 0, shadowed = bits & 0x30 == 0x10 }
end

-- Sessions

local Session = {}
Session.__index = Session

function Session:__close() opal.exchange(opal.packet(self, "\xfa")) end

function Session:get(object, first, last)
  local cells = opal.named(3, opal.atom(first)) .. opal.named(4, opal.atom(last or first))
  return opal.call(self, object, opal.GET, opal.list(cells))
end

function opal.values(by_column)
  local tokens = ""
  for column, value in pairs(by_column) do tokens = tokens .. opal.named(column, opal.atom(value)) end
  return opal.named(1, opal.list(tokens))
end

function Session:set(object, by_column) return (opal.call(self, object, opal.SET, opal.values(by_column))) end

-- Returns the status, and the session if there is one.
function opal.try_session(sp, authority, password, is_read_only)
  local arguments = opal.atom(105) .. opal.uid(sp) .. opal.atom(is_read_only and 0 or 1)
  if authority then
    arguments = arguments .. opal.named(0, opal.atom(password)) .. opal.named(3, opal.uid(authority))
  end
  local status, atoms = opal.call(nil, opal.MANAGER, opal.START_SESSION, arguments)
  return status, status == opal.SUCCESS and setmetatable({ host_number = atoms[3], number = atoms[4] }, Session) or nil
end

function opal.session(...)
  local status, session = opal.try_session(...)
  return assert(session, ("no session: status %s"):format(status))
end

function opal.as_admin(password) return opal.session(opal.LOCKING_SP, opal.ADMIN1, password) end

-- What an owner does

opal.PASSWORD = "correct horse battery staple"

local function succeed(status) expect.equal(status, opal.SUCCESS, "the method's status") end

function opal.take_ownership()
  local session <close> = opal.session(opal.ADMIN_SP, opal.SID, opal.MSID)
  succeed(session:set(opal.PIN_OF_SID, { [opal.PIN] = opal.PASSWORD }))
end

function opal.activate()
  local session <close> = opal.session(opal.ADMIN_SP, opal.SID, opal.PASSWORD)
  succeed(opal.call(session, opal.LOCKING_SP, opal.ACTIVATE))
end

function opal.set(object, by_column, password)
  local session <close> = opal.as_admin(password or opal.PASSWORD)
  succeed(session:set(object, by_column))
end

function opal.enable_locking() opal.set(opal.RANGE, { [opal.READ_LOCK_ENABLED] = 1, [opal.WRITE_LOCK_ENABLED] = 1 }) end

function opal.set_up()
  opal.take_ownership()
  opal.activate()
  opal.enable_locking()
end

function opal.lock() opal.set(opal.RANGE, { [opal.READ_LOCKED] = 1, [opal.WRITE_LOCKED] = 1 }) end

function opal.unlock(password) opal.set(opal.RANGE, { [opal.READ_LOCKED] = 0, [opal.WRITE_LOCKED] = 0 }, password) end

function opal.revert(authority, password)
  succeed(opal.call(opal.session(opal.ADMIN_SP, authority, password), opal.ADMIN_SP, opal.REVERT))
end

function opal.revert_locking(keeps)
  local session <close> = opal.as_admin(opal.PASSWORD)
  return (opal.call(session, opal.THIS_SP, opal.REVERT_SP, keeps and opal.named(0x060000, opal.atom(1))))
end

return opal
