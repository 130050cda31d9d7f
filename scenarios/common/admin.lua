-- Admin commands that no driver here needs, sent as they are.

tags { "nightly" }

local INVALID_FIELD, INVALID_QUEUE, QUEUE_IN_USE, NOT_SAVEABLE, INVALID_LOG_PAGE = 0x002, 0x101, 0x10c, 0x10d, 0x109

local function send(fields) return host.wait(host.submit(fields)) end

local function status_of(fields)
  fields.may_fail = true
  return send(fields).status
end

local function admin_scenario(name, run)
  scenario { name = name, platforms = { "ssd-plain", "fessd" }, set = { ["ssd.capacity"] = "64MiB" }, run = run }
end

admin_scenario("a feature keeps the bits that may be set, until a reset", function()
  local ARBITRATION, QUEUES, COALESCING, ATOMICITY, EVENTS = 0x01, 0x07, 0x08, 0x0a, 0x0b
  local function get(id) return send { opcode = "get_features", nsid = 0, cdw10 = id }.result end
  for id, kept in pairs { [ARBITRATION] = 0xffffff07, [COALESCING] = 0xffff, [ATOMICITY] = 1, [EVENTS] = 0xff } do
    send { opcode = "set_features", nsid = 0, cdw10 = id, cdw11 = 0xffffffff }
    expect.equal(get(id), kept)
  end
  expect.equal(status_of { opcode = "set_features", nsid = 0, cdw10 = 1 << 31 | QUEUES }, NOT_SAVEABLE)
  expect.equal(status_of { opcode = "get_features", nsid = 0, cdw10 = 0x7f }, INVALID_FIELD)
  host.reset()
  expect.equal(get(ARBITRATION), 0)
end)

admin_scenario("a temperature over its threshold raises an event, and shows in the health log", function()
  local TEMPERATURE, EVENTS, HEALTH_LOG, TOO_HOT = 0x04, 0x0b, 2, 1 << 1
  local function warnings()
    return send { opcode = "get_log_page", nsid = 0, cdw10 = 127 << 16 | HEALTH_LOG, length = 512 }.data:byte(1)
  end
  expect.equal(warnings(), 0)
  send { opcode = "set_features", nsid = 0, cdw10 = EVENTS, cdw11 = TOO_HOT }
  local event = host.submit { opcode = "async_event" }
  send { opcode = "set_features", nsid = 0, cdw10 = TEMPERATURE, cdw11 = 1 }
  expect.equal(host.wait(event).result, HEALTH_LOG << 16 | 1 << 8 | 1, "health event: temperature")
  expect.equal(warnings(), TOO_HOT)
  expect.equal(status_of { opcode = "get_log_page", nsid = 0, cdw10 = 0x7f, length = 4 }, INVALID_LOG_PAGE)
end)

admin_scenario("the drive lists its namespace and gives it a UUID", function()
  local ACTIVE_NAMESPACES, DESCRIPTORS, UUID = 2, 3, 3
  local list = send { opcode = "identify", nsid = 0, cdw10 = ACTIVE_NAMESPACES, length = 4096 }.data
  expect.equal(list:sub(1, 8), string.pack("<I4I4", 1, 0))
  local descriptors = send { opcode = "identify", nsid = 1, cdw10 = DESCRIPTORS, length = 4096 }.data
  expect.equal(descriptors:sub(1, 2), string.char(UUID, 16))
end)

admin_scenario("a completion queue can be deleted only after its submission queue", function()
  local ID, SIZE, CONTIGUOUS, SPARE_RAM = 5, 4, 1, 0x8f000000
  send { opcode = "create_cq", nsid = 0, prp1 = SPARE_RAM, cdw10 = (SIZE - 1) << 16 | ID, cdw11 = CONTIGUOUS }
  send { opcode = "create_sq", nsid = 0, prp1 = SPARE_RAM + 4096, cdw10 = (SIZE - 1) << 16 | ID,
         cdw11 = ID << 16 | CONTIGUOUS }
  expect.equal(status_of { opcode = "delete_cq", nsid = 0, cdw10 = ID }, QUEUE_IN_USE)
  for _, opcode in ipairs { "delete_sq", "delete_cq" } do
    send { opcode = opcode, nsid = 0, cdw10 = ID }
    expect.equal(status_of { opcode = opcode, nsid = 0, cdw10 = ID }, INVALID_QUEUE)
  end
end)
