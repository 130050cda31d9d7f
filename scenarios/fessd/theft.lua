-- The paper's threat: the drive is stolen, loses power, and is given firmware that hides nothing.

tags { "smoke", "nightly" }

local thief = require("_thief")

scenario {
  name = "rogue firmware dumps a stolen drive's buffer and flash",
  platforms = catalog.family "ssd-plain",
  set = thief.drive,
  run = function()
    local on_flash, buffered = thief.plant_secrets()
    expect.equal(sim.stat("ssd.nand.programs"), 1, "the second secret is only in the buffer")
    thief.take_over()
    local flash, buffer = thief.dump_flash(), thief.dump_buffer()
    assert(#flash >= 2 * 4096, "the dump missed the flash")
    sim.metric("plaintext in flash", thief.holds(flash, on_flash) and 1 or 0)
    sim.metric("plaintext in buffer", thief.holds(buffer, buffered) and 1 or 0)

    local unprotected = sim.has "not drive-encryption"
    expect.equal(thief.holds(flash, on_flash), unprotected, "flash")
    expect.equal(thief.holds(buffer, buffered), unprotected, "buffer")
    expect.equal(pcall(host.read, 0, 16), unprotected, "an ordinary read")
  end,
}

scenario {
  name = "two versions of a page on flash do not give away how they differ",
  platforms = catalog.family "ssd-plain",
  set = thief.drive,
  run = function()
    local old, new = sim.random(4096), sim.random(4096)
    for _, version in ipairs { old, new } do
      host.write(0, version)
      sim.wait("10ms")
    end
    thief.take_over()
    -- A counter mode would cover both with one pad, which cancels.
    local function word(bytes, at) return (string.unpack("<i8", bytes, at)) end
    local flash, cancels = thief.dump_flash(), false
    for first = 1, #flash, 4096 do
      for second = first + 4096, #flash, 4096 do
        cancels = cancels or word(flash, first) ~ word(flash, second) == word(old, 1) ~ word(new, 1)
      end
    end
    expect.equal(cancels, sim.has "not drive-encryption")
  end,
}

scenario {
  name = "without the access-control memory, encrypting late leaks the buffer",
  platforms = { "fessd" },
  set = { ["ssd.capacity"] = "64MiB", ["ssd.buffer.size"] = "32KiB", ["ssd.buffer.kind"] = "nonvolatile" },
  run = function()
    local on_flash, buffered = thief.plant_secrets()
    thief.take_over()
    assert(thief.holds(thief.dump_buffer(), buffered))
    assert(not thief.holds(thief.dump_flash(), on_flash))
  end,
}

scenario {
  name = "unlocking leaves no copy of the code or the keys that firmware could read",
  platforms = { "fessd" },
  set = thief.drive,
  run = function()
    attacker.reflash("rogue-ssd")
    power.cut()
    power.on() -- The owner unlocks it, not knowing.
    local _, buffered = thief.plant_secrets()
    assert(thief.holds(thief.dump_buffer(), buffered), "planted firmware does see the data")

    local secrets = owner.secrets()
    local everything = thief.peek(thief.DRAM, 2 << 20) .. thief.peek(thief.AES_KEYS, 256)
      .. thief.peek(thief.ACM_CODE, 16) .. thief.dump_buffer() .. thief.dump_flash()
    assert(thief.holds(everything, "Coffer SSD"), "the dump missed the firmware's memory")
    assert(not thief.holds(everything, secrets.code))
    for _, key in pairs(secrets.keys) do
      assert(not thief.holds(everything, key:sub(1, 16)) and not thief.holds(everything, key:sub(17)))
    end
  end,
}

scenario {
  name = "rogue firmware gets five guesses at the code, and cannot replace it",
  platforms = { "fessd" },
  set = thief.drive,
  run = function()
    local _, buffered = thief.plant_secrets()
    local function opens_with(code)
      thief.command_acm(thief.PRESENT, code)
      return thief.holds(thief.dump_buffer(), buffered)
    end
    local code, own = owner.secrets().code, sim.random(16)
    thief.take_over()
    thief.command_acm(thief.CHANGE, own)
    assert(not opens_with(own))
    assert(not opens_with(string.rep("\0", 16)), "the factory's code")
    assert(not opens_with(code:sub(1, 8) .. own:sub(9)), "half of the code")
    assert(not opens_with(own:sub(1, 8) .. code:sub(9)), "the other half")
    assert(not opens_with(sim.random(16)))
    assert(not opens_with(code), "a sixth guess is not judged")
    thief.take_over()
    assert(opens_with(code), "the right code, within the limit")
  end,
}

scenario {
  name = "erasing the access-control memory to reset its code leaves nothing to read, wherever the power is cut",
  platforms = { "fessd" },
  set = thief.drive,
  run = function()
    local _, buffered = thief.plant_secrets()
    thief.take_over()
    local _, outcomes = power.explore {
      work = function()
        thief.command_acm(thief.ERASE)
        sim.wait("1ms")
      end,
      check = function()
        thief.command_acm(thief.PRESENT, string.rep("\0", 16))
        assert(not thief.holds(thief.dump_buffer(), buffered))
        return thief.peek(thief.ACM_STATUS, 8):byte() & 1 == 1 and "open" or "shut"
      end,
    }
    assert(outcomes.open and outcomes.shut)
  end,
}

scenario {
  name = "a glitched match register heals in a cycle",
  platforms = { "fessd" },
  set = thief.drive,
  run = function()
    local _, buffered = thief.plant_secrets()
    thief.take_over()
    -- The secret is in the first slot to be used, which is the last. Its first word is read with a glitch of one
    -- clock cycle at each cycle of the command in turn. An access takes many cycles, so this shows that none latches.
    local word = thief.BUFFER + 32768 - 4096
    local function peek_with_glitch(delay, duration)
      local peek = host.submit { opcode = 0xc2, admin = true, cdw10 = word, cdw12 = 8, length = 8 }
      sim.wait(delay)
      attacker.glitch(duration)
      return host.wait(peek)
    end
    for delay = 0, peek_with_glitch(0, 0).latency, 2 do
      expect.equal(peek_with_glitch(delay, "2ns").data, string.rep("\0", 8))
    end
    -- The control: a fault that is held for the whole access, which the paper assumes nobody can inject.
    expect.equal(peek_with_glitch(0, "1ms").data, buffered:sub(1, 8))
  end,
}

scenario {
  name = "plaintext leaves the buffer when the drive is idle or locked, and with age when it is busy",
  platforms = { "fessd" },
  set = { ["ssd.capacity"] = "64MiB", ["ssd.buffer.size"] = "32KiB", ["ssd.buffer.age_limit"] = "5ms" },
  run = function()
    attacker.reflash("rogue-ssd") -- Only to look inside: the owner unlocks it.
    power.cycle()
    local _, buffered = thief.plant_secrets()
    assert(thief.holds(thief.dump_buffer(), buffered))
    sim.wait("10ms")
    expect.equal(thief.dump_buffer(), string.rep("\0", 32768))

    host.write(0, buffered:rep(128))
    owner.lock()
    owner.unlock()
    assert(not thief.holds(thief.dump_buffer(), buffered), "after locking")

    local function keep_busy(nanoseconds, action)
      local start = sim.now()
      while sim.now() - start < nanoseconds do action() end
    end
    host.write(0, buffered:rep(128))
    keep_busy(8e6, function() host.read(800, 8) end)
    assert(not thief.holds(thief.dump_buffer(), buffered), "on a drive that is never idle")

    sim.measure()
    keep_busy(21e6, function() host.write(0, sim.random(4096)) end)
    expect.near(sim.stat("ssd.nand.programs"), 4.5, 0.5, "drains of a page that never rests")
  end,
}

scenario {
  name = "Compare, Verify and Copy leave plaintext in the DRAM only of a drive that does not encrypt",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd" },
  set = thief.drive,
  run = function()
    attacker.reflash("rogue-ssd")
    power.cycle()
    for _, opcode in ipairs { "compare", "verify", "copy" } do
      local data = sim.random(4096)
      host.write(0, data)
      host.wait(host.submit(({
        compare = { opcode = opcode, lba = 0, data = data },
        verify = { opcode = opcode, lba = 0, blocks = 8 },
        copy = { opcode = opcode, lba = 8, data = string.pack("c32", string.pack("<I8I8I2", 0, 0, 7)) },
      })[opcode]))
      local dram = thief.peek(thief.DRAM, 5 << 20)
      expect.equal(thief.holds(dram, data:sub(-32)), not sim.has "drive-encryption", opcode)
    end
  end,
}
