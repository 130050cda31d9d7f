-- What the optional NVMe commands do across power cuts and faults, and under the host's software. The guest tests in
-- tests/firmware/guest/conformance check their fields and statuses.

tags { "nightly" }

local DRIVES = { "ssd-plain", "ssd-encrypted", "fessd" }
local INVALID_OPCODE, INVALID_FORMAT, READ_ERROR = 0x001, 0x10a, 0x281
local SHORT, EXTENDED, PASSED, ABORTED_BY_RESET, NAMESPACE_REMOVED, FAILED = 1, 2, 0, 2, 3, 7
local LARGE_BLOCKS, SAVE, ALL_NAMESPACES = 1, 1 << 31, 0xffffffff

local function tiny_drive(more)
  local set = {
    ["ssd.capacity"] = "768KiB", ["ssd.ftl.spare"] = 0.5, ["ssd.buffer.size"] = "16KiB",
    ["ssd.nand.channels"] = 2, ["ssd.nand.planes"] = 2, ["ssd.nand.pages_per_block"] = 4,
  }
  for name, value in pairs(more or {}) do set[name] = value end
  return set
end

local function run(command)
  return host.wait(host.submit(command))
end

local function status_of(command)
  command.may_fail = true
  return run(command).status
end

local function log(id, length)
  local cdw10 = (length // 4 - 1) << 16 | id
  return run { opcode = "get_log_page", nsid = ALL_NAMESPACES, cdw10 = cdw10, length = length }.data
end

-- Each source is a first block and a count.
local function copy(lba, sources)
  local list = {}
  for index, source in ipairs(sources) do
    list[index] = string.pack("c32", string.pack("<I8I8I2", 0, source[1], source[2] - 1))
  end
  return { opcode = "copy", lba = lba, data = table.concat(list) }
end

local function drain()
  host.shut_down()
  power.cycle()
end

scenario {
  name = "a drive with blocks of 4 KiB runs fio and programs, and its health log counts in 512 bytes",
  platforms = DRIVES,
  set = { ["ssd.capacity"] = "64MiB", ["ssd.lba_size"] = 4096, ["host.harts"] = 4 },
  run = function()
    expect.equal(host.block_size(), 4096)
    local data = sim.random(1000 * 4096)
    host.write(host.blocks() - 1000, data)
    expect.equal(string.unpack("<I8", log(2, 512), 49), 8, "thousands of units written")
    power.cycle()
    expect.equal(host.read(host.blocks() - 1000, 1000), data)
    host.exec("copy", host.blocks() - 1000, 0, 5)
    expect.equal(host.read(0, 5), data:sub(1, 5 * 4096))
    local metrics = host.fio { rw = "randrw", bs = "8k", size = "2m", iodepth = 16 }
    assert(metrics["io.verified_bytes"] > 0, "the scoreboard checked no read")
    host.exec("kv", "load", 99)
    power.cycle()
    expect.equal(host.exec("kv", "run", 50, "reads=100"), "50 reads, 0 updates\n")
  end,
}

scenario {
  name = "no cut in a Format leaves old data under the new size of block",
  platforms = DRIVES,
  set = tiny_drive(),
  run = function()
    local data, zeros = sim.random(8 * 4096), string.rep("\0", 8 * 4096)
    host.write(0, data)
    local finished = false
    local _, outcomes = power.explore {
      work = function()
        run { opcode = "format", nsid = 1, cdw10 = LARGE_BLOCKS }
        finished = true
        host.write(20, data)
      end,
      check = function()
        local size = host.block_size()
        local found = host.read(0, #data // size)
        assert(size == 4096 or not finished, "the Format was undone")
        if size == 4096 then expect.equal(found, zeros) end
        return size .. (found == zeros and ", empty" or ", with data")
      end,
    }
    for _, outcome in ipairs { "512, with data", "512, empty", "4096, empty" } do
      assert(outcomes[outcome], "no cut left " .. outcome)
    end
  end,
}

local function explore_copy()
  local source, old = sim.random(48 * 512), sim.random(40 * 512)
  host.write(0, source)
  host.write(100, old)
  host.flush()
  local new = source:sub(3 * 512 + 1, 30 * 512) .. source:sub(33 * 512 + 1, 46 * 512)
  local finished = false
  local _, outcomes = power.explore {
    work = function()
      local command = copy(100, { { 3, 27 }, { 33, 13 } })
      command.fua = true
      run(command)
      finished = true
      host.write(200, old)
      host.flush()
    end,
    check = function()
      expect.equal(host.read(0, 48), source)
      local found, copied = host.read(100, 40), 0
      for at = 1, #new, 512 do
        local block = found:sub(at, at + 511)
        if block == new:sub(at, at + 511) then copied = copied + 1 else expect.equal(block, old:sub(at, at + 511)) end
      end
      assert(copied == 40 or not finished, "an acknowledged Copy was lost")
      return copied == 40 and "all" or copied > 0 and "some" or "none"
    end,
  }
  assert(outcomes.none and outcomes.some and outcomes.all, "no cut fell within the Copy")
end

scenario {
  name = "a cut in a Copy leaves each block old or new, and its sources alone",
  platforms = DRIVES,
  set = tiny_drive(),
  run = explore_copy,
}

scenario {
  name = "a Copy with Force Unit Access outlasts a volatile buffer",
  platforms = { "ssd-plain" },
  set = tiny_drive { ["ssd.buffer.kind"] = "volatile" },
  run = explore_copy,
}

scenario {
  name = "a Copy overlaps its reads of flash, and its data stay off the link",
  platforms = { "ssd-plain" }, -- With a cipher, its one unit sets the pace.
  set = { ["ssd.capacity"] = "64MiB" },
  run = function()
    local data = sim.random(64 * 4096)
    host.write(0, data)
    drain()
    local one, crossed = run(copy(4096, { { 0, 8 } })).latency, 0
    attacker.tap("pcie", function(bytes) crossed = crossed + #bytes end)
    local all = run(copy(8192, { { 0, 512 } })).latency
    attacker.tap("pcie", nil)
    assert(crossed < 512, crossed .. " bytes crossed the link")
    assert(all < 32 * one, ("64 pages took %.0f ns, and one %.0f ns"):format(all, one))
    expect.equal(host.read(8192, 512), data)
  end,
}

scenario {
  name = "Write Uncorrectable outlasts a cut, and a Copy that meets it names the range",
  platforms = DRIVES,
  set = tiny_drive(),
  run = function()
    host.write(0, sim.random(32 * 512))
    run { opcode = "write_uncorrectable", lba = 19, blocks = 2 }
    for _, restart in ipairs { power.cycle, drain } do
      restart()
      expect.equal(status_of { opcode = "read", lba = 20, blocks = 1 }, READ_ERROR)
      host.read(0, 19)
      host.read(21, 11)
    end
    local command = copy(100, { { 200, 8 }, { 16, 8 } })
    command.may_fail = true
    local completion = run(command)
    expect.equal(completion.status, READ_ERROR)
    expect.equal(completion.result, 1, "the first range that was not copied")
  end,
}

scenario {
  name = "saving a feature is atomic at every cut, and a value that was not saved is lost",
  platforms = { "ssd-plain", "fessd" },
  set = tiny_drive(),
  run = function()
    local TEMPERATURE = 4
    local function set(flags, kelvins)
      run { opcode = "set_features", nsid = 0, cdw10 = flags | TEMPERATURE, cdw11 = kelvins }
    end
    local function get() return run { opcode = "get_features", nsid = 0, cdw10 = TEMPERATURE }.result end
    set(SAVE, 350)
    set(0, 360)
    local _, outcomes = power.explore {
      work = function() set(SAVE, 370) end,
      check = function() return tostring(get()) end,
    }
    assert(outcomes["350"] and outcomes["370"], "no cut fell within the save")
    outcomes["350"], outcomes["370"] = nil, nil
    expect.equal(outcomes, {})
    power.cycle()
    expect.equal(get(), 370)
  end,
}

local function await_self_test()
  local page = log(6, 564)
  while page:byte(1) ~= 0 do
    sim.wait("1ms")
    page = log(6, 564)
  end
  local status, _, _, _, nsid, lba, status_type, code = string.unpack("<BBI2I8I4I8BB", page, 5)
  return { kind = status >> 4, outcome = status & 0xf, nsid = nsid, lba = lba, status = status_type << 8 | code }
end

local function self_test(kind)
  run { opcode = "self_test", nsid = ALL_NAMESPACES, cdw10 = kind }
  return await_self_test()
end

scenario {
  name = "a self-test finds a page that has decayed, which a sample may miss, until it is written again",
  platforms = DRIVES,
  set = { ["ssd.capacity"] = "64MiB", ["ssd.namespaces"] = 2 },
  sweep = { ["ssd.lba_size"] = { 512, 4096 } },
  run = function()
    local per_page, second = 4096 // host.block_size(), { nsid = 2 }
    local function decay(page)
      fault.nand("read", { permanent = true })
      expect.fails(function() host.read(page * per_page, 1, second) end, "Unrecovered Read Error")
    end
    host.write(0, sim.random(64 * 4096), second)
    drain()
    expect.equal(self_test(EXTENDED).outcome, PASSED)

    decay(40)
    expect.equal(self_test(SHORT).outcome, PASSED)
    local failure = { kind = EXTENDED, outcome = FAILED, nsid = 2, lba = 40 * per_page, status = READ_ERROR }
    expect.equal(self_test(EXTENDED), failure)
    sim.wait("10ms")
    power.cycle()
    expect.equal(await_self_test(), failure, "after a cut")
    decay(1)
    expect.equal(self_test(SHORT).lba, per_page)

    for _, page in ipairs { 1, 40 } do host.write(page * per_page, sim.random(4096), second) end
    expect.equal(self_test(EXTENDED).outcome, PASSED)
  end,
}

scenario {
  name = "a cut aborts a short self-test, and an extended one begins again",
  platforms = { "ssd-plain", "fessd" },
  set = { ["ssd.capacity"] = "64MiB" },
  run = function()
    host.write(0, sim.random(8 << 20))
    drain()
    for kind, outcome in ipairs { [SHORT] = ABORTED_BY_RESET, [EXTENDED] = PASSED } do
      run { opcode = "self_test", nsid = 1, cdw10 = kind }
      expect.equal(log(6, 4):byte(1), kind, "the test under way")
      power.cycle()
      local result = await_self_test()
      expect.equal({ result.kind, result.outcome }, { kind, outcome })
    end
  end,
}

scenario {
  name = "deleting a namespace aborts its self-test, and its successor has none of its saved features",
  platforms = { "ssd-plain" },
  set = { ["ssd.capacity"] = "64MiB", ["ssd.spare_nsids"] = 1 },
  run = function()
    local MANAGEMENT, ATTACHMENT, ERROR_RECOVERY = 0x0d, 0x15, 5
    local function page(...) return string.pack("c4096", string.pack(...)) end
    host.write(0, sim.random(8 << 20))
    run { opcode = "set_features", nsid = 1, cdw10 = SAVE | ERROR_RECOVERY, cdw11 = 9 }
    run { opcode = "self_test", nsid = 1, cdw10 = EXTENDED }
    run { admin = true, opcode = MANAGEMENT, nsid = 1, cdw10 = 1 }
    expect.equal(await_self_test().outcome, NAMESPACE_REMOVED)
    run { admin = true, opcode = MANAGEMENT, nsid = 0, data = page("<I8I8", 64, 64) }
    run { admin = true, opcode = ATTACHMENT, nsid = 1, data = page("<I2I2", 1, 0) }
    power.cycle()
    expect.equal(run { opcode = "get_features", nsid = 1, cdw10 = ERROR_RECOVERY }.result, 0)
  end,
}

scenario {
  name = "encryption on the host hides the commands that would go behind its back, and blocks of 4 KiB",
  platforms = { "nvme-crypt", "nvme-crypt-integrity", "dshield" },
  set = { ["ssd.capacity"] = "64MiB" },
  run = function()
    local data = sim.random(4096)
    host.write(0, data)
    local controller = run { opcode = "identify", nsid = 0, cdw10 = 1, length = 4096 }.data
    expect.equal(string.unpack("<I2", controller, 521), 0x5c, "ONCS")
    expect.equal(string.unpack("<I4", controller, 537), 0, "SGLS")
    expect.equal(run { opcode = "identify", nsid = 1, length = 4096 }.data:byte(26), 0, "NLBAF")
    local effects = log(5, 4096)
    for opcode, command in pairs {
      [0x04] = { opcode = "write_uncorrectable", lba = 0, blocks = 8 },
      [0x05] = { opcode = "compare", lba = 0, data = data },
      [0x0c] = { opcode = "verify", lba = 0, blocks = 8 },
      [0x19] = copy(0, { { 8, 8 } }),
    } do
      expect.equal(status_of(command), INVALID_OPCODE)
      expect.equal(string.unpack("<I4", effects, 1025 + 4 * opcode), 0)
    end
    expect.equal(status_of { opcode = "format", nsid = 1, cdw10 = LARGE_BLOCKS }, INVALID_FORMAT)
    expect.equal(self_test(SHORT).outcome, PASSED)
    expect.equal(host.read(0, 8), data)
  end,
}
