-- Vendor-specific log pages and features, on the firmware of guest/vendor (NVM Express 1.4: 5.13, 5.14 and 5.21).

local INVALID_FIELD, INVALID_NAMESPACE, INVALID_LOG_PAGE, ACCESS_DENIED = 0x002, 0x00b, 0x109, 0x286
local NOT_SAVEABLE, NOT_CHANGEABLE, NOT_NAMESPACE_SPECIFIC = 0x10d, 0x10e, 0x10f
local LONG, LONG_SIZE, WHOLE, WHOLE_SIZE, REFUSING = 0xc0, 5 * 4096 + 64, 0xc1, 2 * 4096, 0xff
local NUMBER, CONSTANT, TEXT = 0xc0, 0xc1, 0xff

local function admin(fields, more)
  fields.nsid, fields.may_fail = 0, true
  for name, value in pairs(more or {}) do fields[name] = value end
  return host.wait(host.submit(fields))
end

local function log(id, offset, length, more)
  local words = length // 4 - 1
  return admin({ opcode = "get_log_page", cdw10 = (words & 0xffff) << 16 | id, cdw11 = words >> 16,
    cdw12 = offset & 0xffffffff, cdw13 = offset >> 32, length = length }, more)
end

local function get(id, more) return admin({ opcode = "get_features", cdw10 = id }, more) end

local function set(id, value, more) return admin({ opcode = "set_features", cdw10 = id, cdw11 = value }, more) end

local function offsets(from, to)
  local words = {}
  for offset = from, to - 4, 4 do words[#words + 1] = string.pack("<I4", offset) end
  return table.concat(words)
end

local function case(name, run)
  scenario { name = name, platforms = { "ssd-plain", "fessd" }, set = { ["ssd.capacity"] = "64MiB" }, run = run }
end

case("any range of a long page is read into a buffer at any offset", function()
  for _, range in ipairs { { 0, LONG_SIZE }, { 0, 4 }, { 4092, 8 }, { 4096, 4096 }, { 100, 3 * 4096 },
    { LONG_SIZE - 4, 4 } } do
    local offset, length = table.unpack(range)
    for _, data_offset in ipairs { 0, 4, 4092 } do
      expect.equal(log(LONG, offset, length, { data_offset = data_offset }).data, offsets(offset, offset + length))
    end
  end
end)

case("a read may go beyond a page's end, but may not begin there", function()
  expect.equal(log(LONG, LONG_SIZE - 8, 16).data, offsets(LONG_SIZE - 8, LONG_SIZE) .. ("\0"):rep(8))
  expect.equal(log(WHOLE, 0, 8 * WHOLE_SIZE).data:sub(1, WHOLE_SIZE), offsets(0, WHOLE_SIZE))
  expect.equal(log(WHOLE, WHOLE_SIZE, 4).status, 0)
  expect.equal(log(WHOLE, WHOLE_SIZE + 4, 4).status, INVALID_FIELD)
  expect.equal(log(WHOLE, 1 << 32, 4).status, INVALID_FIELD)
end)

case("a bad request for a page gets the specification's status, and a page may refuse", function()
  expect.equal(log(0xc2, 0, 4).status, INVALID_LOG_PAGE)
  expect.equal(log(LONG, 2, 4).status, INVALID_FIELD)
  expect.equal(log(LONG, 0, 4, { cdw11 = 16 }).status, INVALID_FIELD, "more than the largest transfer")
  expect.equal(log(LONG, 0, 4, { nsid = 1 }).status, INVALID_FIELD)
  expect.equal(log(LONG, 0, 4, { nsid = 0xffffffff }).status, 0)
  expect.equal(log(REFUSING, 0, 4096).status, 0)
  expect.equal(log(REFUSING, 0, 4100).status, ACCESS_DENIED)
end)

case("a feature keeps its value until a reset or a power cycle", function()
  for _, restart in ipairs { host.reset, power.cycle } do
    expect.equal(set(NUMBER, 9).status, 0)
    expect.equal(get(NUMBER).result, 9)
    restart()
    expect.equal(get(NUMBER).result, 7)
  end
end)

case("a bad request for a feature gets the specification's status, and changes nothing", function()
  expect.equal(get(0xc2).status, INVALID_FIELD)
  expect.equal(set(0xc2, 0).status, INVALID_FIELD)
  for _, select in ipairs { 1, 2, 4, 7 } do expect.equal(get(select << 8 | NUMBER).status, INVALID_FIELD) end
  expect.equal(set(1 << 31 | NUMBER, 9).status, NOT_SAVEABLE)
  expect.equal(set(NUMBER, 9, { nsid = 1 }).status, NOT_NAMESPACE_SPECIFIC)
  expect.equal(set(NUMBER, 9, { nsid = 77 }).status, INVALID_NAMESPACE)
  expect.equal(set(NUMBER, 101).status, INVALID_FIELD)
  expect.equal(set(CONSTANT, 9).status, NOT_CHANGEABLE)
  expect.equal(get(NUMBER).result, 7)
  expect.equal(get(CONSTANT).result, 42)
end)

case("a feature may move data", function()
  expect.equal(set(TEXT, 0, { data = "sixteen letters." }).status, 0)
  expect.equal(get(TEXT, { length = 16 }).data, "sixteen letters.")
end)

case("pages and features are listed in the standard logs, and a feature tells whether it can be changed", function()
  local function is_listed(list, id) return string.unpack("<I4", log(list, 4 * id, 4).data) & 1 == 1 end
  expect.equal({ is_listed(0x00, WHOLE), is_listed(0x00, 0xc2) }, { true, false })
  expect.equal({ is_listed(0x12, CONSTANT), is_listed(0x12, 0xc2) }, { true, false })
  expect.equal({ get(3 << 8 | NUMBER).result, get(3 << 8 | CONSTANT).result }, { 4, 0 })
end)
