-- Power cuts at chosen instants. explore.lua tries all of them.

tags { "nightly" }

local drive = require "_drive"

local function buffer_is(kind) return { ["ssd.buffer.kind"] = kind } end

local function reports_volatile_cache()
  local identity = host.wait(host.submit { opcode = "identify", cdw10 = 1, length = 4096 }).data
  return identity:byte(526) & 1 == 1
end

drive.scenario {
  name = "an acknowledged write survives a power cut",
  set = { ["ssd.buffer.size"] = "32KiB" },
  run = function()
    local data = string.rep("x", 4096)
    host.write(100, data)
    expect.equal(sim.stat("ssd.nand.programs"), 0, "it is only in the buffer")
    power.cycle()
    expect.equal(host.read(100, 8), data)
  end,
}

drive.scenario {
  name = "a cut during a write leaves each block old or new",
  run = function()
    local old, start, mixed = sim.random(32768), sim.now(), false
    host.write(0, old)
    local duration = sim.now() - start
    for tenths = 3, 8 do
      local new, renewed = sim.random(32768), 0
      power.cut_at { after = duration * tenths // 10 }
      expect.fails(function() host.write(0, new) end, "the power was cut")
      expect.fails(function() host.read(0, 1) end, "the power is off")
      power.on()
      local found = host.read(0, 64)
      for at = 1, #found, 512 do
        local block = found:sub(at, at + 511)
        if block == new:sub(at, at + 511) then
          renewed = renewed + 1
        else
          expect.equal(block, old:sub(at, at + 511))
        end
      end
      old, mixed = found, mixed or renewed > 0 and renewed < 64
    end
    assert(mixed or drive.has_journal(), "every cut missed the write")
  end,
}

drive.scenario {
  name = "the power can fail at a firmware function, or at a numbered change",
  run = function()
    local data = sim.random(4096)
    host.write(0, data)
    power.cut_at { symbol = "drain_task" }
    expect.fails(function() sim.wait("10ms") end, "the power was cut")
    expect.equal(sim.stat("ssd.nand.programs"), 0)
    power.on()
    sim.wait("10ms")
    host.write(0, data)
    sim.measure()
    power.cut_at { change = 2 } -- The first is just before the drain's program, and the second tears it.
    expect.fails(function() sim.wait("10ms") end, "the power was cut")
    expect.equal(sim.stat("ssd.nand.programs"), 1)
    power.on()
    sim.wait("10ms")
    expect.equal(host.read(0, 8), data)
  end,
}

drive.scenario {
  name = "a volatile buffer keeps what was flushed or forced, and loses the rest",
  set = buffer_is("volatile"),
  run = function()
    assert(reports_volatile_cache())
    local flushed, forced, neither = sim.random(4096), sim.random(1024), sim.random(4096)
    host.write(0, flushed)
    host.flush()
    host.write(8, forced, { fua = true })
    host.write(16, neither)
    power.cycle()
    expect.equal(host.read(0, 8), flushed)
    expect.equal(host.read(8, 2), forced)
    expect.equal(host.read(16, 8), string.rep("\0", 4096))

    host.write(16, neither)
    host.shut_down()
    power.cycle()
    expect.equal(host.read(16, 8), neither, "after an orderly shutdown")
  end,
}

drive.scenario {
  name = "a capacitor-backed buffer needs no flush",
  set = buffer_is("capacitor"),
  run = function()
    assert(not reports_volatile_cache())
    local data = sim.random(4096)
    host.write(0, data)
    power.cycle()
    expect.equal(host.read(0, 8), data)
  end,
}

drive.scenario {
  name = "a checkpoint spares recovery from reading the whole log",
  set = { ["ssd.capacity"] = "64MiB" },
  run = function()
    local function boot_time()
      power.cut()
      local start = sim.now()
      power.on()
      return sim.now() - start
    end
    host.fio { rw = "write", bs = "128k", size = "4m" }
    local after_little = boot_time()
    host.fio { rw = "write", bs = "128k", size = "48m" }
    local after_much = boot_time()
    -- With no checkpoint, twelve times the data would take twelve times as long to find.
    assert(after_much < 3 * after_little, ("%d ns against %d ns"):format(after_much, after_little))
    local job = host.fio { rw = "randread", bs = "4k", size = "48m", number_ios = 500 }
    expect.equal(job["io.verified_bytes"], 500 * 4096)
  end,
}
