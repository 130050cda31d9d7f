-- Sanitize, and Format with a cryptographic erase.

tags { "nightly" }

local rig = require "_rig"

local store_and_sample, count_on_media = rig.store_and_sample, rig.count_on_media

local function copy_flash()
  power.cut()
  local copy = attacker.snapshot("flash")
  power.on()
  return copy
end

-- The strongest thief has the chip, the owner's secrets, and a copy of the flash from before the erase.
local function read_from_copy(copy)
  power.cut()
  attacker.restore(copy)
  power.on()
  return rig.read()
end

local function expect_noise(found, data)
  assert(found ~= rig.ZEROS, "the copy did not bring the old pages back")
  for at = 1, #data, 16 do assert(found:sub(at, at + 15) ~= data:sub(at, at + 15), "a block still decrypts") end
end

rig.scenario {
  name = "a trim leaves the data on the media, and a sanitize leaves none",
  tags = { "smoke" },
  run = function()
    local _, samples = store_and_sample()
    local buffered = sim.random(4096)
    host.write(800, buffered)
    host.trim(0, host.blocks())
    expect.equal(count_on_media(samples), #samples, "after a trim")
    assert(sim.has "drive-encryption" or attacker.find("buffer", buffered), "the buffer is the control")
    rig.sanitize(rig.BLOCK_ERASE)
    expect.equal(count_on_media(samples), 0, "after a sanitize")
    expect.equal(count_on_media { buffered }, 0, "what was only in the buffer")
    expect.equal(rig.read(), rig.ZEROS)
    rig.expect_usable()
  end,
}

rig.scenario {
  name = "firmware that runs after a sanitize finds the buffer blank, even with the owner's secrets",
  run = function()
    local function is_blank() return not rig.thief.dump_buffer():find("[^\0]") end
    attacker.reflash("rogue-ssd")
    power.cycle()
    rig.store()
    assert(not is_blank(), "the buffer is the control")
    rig.sanitize(rig.BLOCK_ERASE)
    assert(is_blank())
  end,
}

rig.scenario {
  name = "during a sanitize the drive tells its progress, and refuses what could reach the data",
  run = function()
    expect.equal(rig.sanitize_status(), { state = "never", progress = 0xffff, action = 0, is_erased = false })
    rig.store()
    rig.start_sanitize(rig.BLOCK_ERASE)
    local first = rig.sanitize_status()
    expect.equal(first.state, "running")
    for _, refused in ipairs {
      rig.read, rig.store, host.flush,
      function() rig.run { opcode = "format", nsid = 1 } end,
      function() rig.start_sanitize(rig.BLOCK_ERASE) end,
      function() rig.download_piece(0, "1234") end,
      function() rig.log(3) end,
      sim.has "drive-encryption" and owner.revert or nil,
    } do
      expect.fails(refused, "Sanitize In Progress")
    end
    expect.equal(rig.revision(), "1.0")
    host.reset()
    local last = first
    for status in rig.sanitize_status do
      if status.state ~= "running" then break end
      assert(status.progress >= last.progress, "the progress went back")
      last = status
      sim.wait("100us")
    end
    assert(last.progress > first.progress and last.progress < 0xffff, "the progress stood still")
    power.cycle()
    expect.equal(rig.sanitize_status(), { state = "done", progress = 0xffff, action = 2, is_erased = true })
    host.write(0, sim.random(512))
    power.cycle()
    expect.equal(rig.sanitize_status().is_erased, false)
  end,
}

rig.scenario {
  name = "the data count as erased only until a write begins",
  run = function()
    rig.sanitize(rig.BLOCK_ERASE)
    local data = sim.random(64 * 1024)
    local _, outcomes = power.explore {
      one_in = 3,
      work = function() host.write(0, data) end,
      check = function()
        local is_written = host.read(0, 128):find("[^\0]") ~= nil
        assert(not (is_written and rig.sanitize_status().is_erased))
        return is_written and "written" or "blank"
      end,
    }
    assert(outcomes.written > 1, "no cut fell within the write")
  end,
}

rig.scenario {
  name = "the end of each sanitize is an asynchronous event",
  run = function()
    for _ = 1, 2 do
      rig.store()
      local request = host.submit { opcode = 0x0c, admin = true }
      rig.start_sanitize(rig.BLOCK_ERASE)
      expect.equal(host.wait(request).result, 0x81 << 16 | 1 << 8 | 6)
      expect.equal(rig.sanitize_status().state, "done")
    end
  end,
}

rig.scenario {
  name = "a sanitize that the drive does not offer, or on a locked drive, is refused and erases nothing",
  run = function()
    local data, encrypts = rig.store(), sim.has "drive-encryption"
    expect.equal(rig.sanitize_capabilities(), encrypts and 3 or 2)
    for _, action in ipairs { 0, rig.OVERWRITE, 5, rig.BLOCK_ERASE | 1 << 9 } do
      expect.fails(function() rig.start_sanitize(action) end, "Invalid Field")
    end
    rig.start_sanitize(rig.EXIT_FAILURE)
    if encrypts then
      owner.lock()
      expect.fails(function() rig.start_sanitize(rig.BLOCK_ERASE) end, "Access Denied")
      expect.fails(rig.format_cryptographically, "Access Denied")
      owner.unlock()
    else
      expect.fails(function() rig.start_sanitize(rig.CRYPTO_ERASE) end, "Invalid Field")
      expect.fails(rig.format_cryptographically, "Invalid Field")
    end
    expect.equal(rig.read(), data)
    expect.equal(rig.sanitize_status().state, "never")
  end,
}

rig.scenario {
  name = "a block that will not erase fails a sanitize, and the failure mode is left only as the command allowed",
  run = function()
    local function fail(action)
      rig.store()
      fault.nand("erase")
      rig.start_sanitize(action)
      expect.equal(rig.await_sanitize(), "failed")
      power.cycle()
      expect.fails(rig.read, "Sanitize Failed")
    end
    fail(rig.BLOCK_ERASE)
    expect.fails(function() rig.start_sanitize(rig.EXIT_FAILURE) end, "Sanitize Failed")
    expect.fails(function() rig.start_sanitize(rig.BLOCK_ERASE | rig.UNRESTRICTED) end, "Sanitize Failed")
    rig.sanitize(rig.BLOCK_ERASE)

    fail(rig.BLOCK_ERASE | rig.UNRESTRICTED)
    rig.start_sanitize(rig.EXIT_FAILURE)
    rig.expect_usable()
    expect.equal(rig.sanitize_status().state, "failed")
  end,
}

rig.scenario {
  name = "a sanitize that succeeds leaves nothing in the blocks that would not erase before it",
  run = function()
    local _, samples = store_and_sample()
    fault.nand("erase", { count = 3 })
    rig.start_sanitize(rig.BLOCK_ERASE)
    expect.equal(rig.await_sanitize(), "failed")
    rig.sanitize(rig.BLOCK_ERASE)
    expect.equal(count_on_media(samples), 0)
  end,
}

rig.scenario {
  name = "a sanitize brings a damaged drive back, empty",
  set = rig.DAMAGEABLE,
  run = function()
    local _, samples = store_and_sample()
    rig.damage()
    expect.fails(rig.read, "Access Denied")
    rig.sanitize(rig.BLOCK_ERASE)
    expect.equal({ count_on_media(samples), rig.read() }, { 0, rig.ZEROS })
    rig.expect_usable()
  end,
}

rig.scenario {
  name = "a sanitize goes on after a cut in a machine that cannot unlock the drive",
  needs = "drive-encryption",
  run = function()
    local _, samples = store_and_sample()
    rig.start_sanitize(rig.CRYPTO_ERASE)
    attacker.steal()
    expect.equal(count_on_media(samples), #samples, "at the cut")
    power.on()
    assert(owner.status().locked)
    expect.equal(rig.await_sanitize(), "done")
    expect.equal(count_on_media(samples), 0)
  end,
}

local ERASERS = {
  Sanitize = function() rig.sanitize(rig.CRYPTO_ERASE) end,
  Format = rig.format_cryptographically,
}

for command, erase in pairs(ERASERS) do
  rig.scenario {
    name = command .. " erases by key: no earlier copy of the flash decrypts, and only the first time erases blocks",
    needs = "drive-encryption",
    run = function()
      for round = 1, 2 do
        local data, samples = store_and_sample()
        local copy = copy_flash()
        host.trim(0, host.blocks())
        expect.equal(read_from_copy(copy), data, "after a trim")
        erase()
        expect.equal(rig.read(), rig.ZEROS)
        expect.equal(count_on_media(samples), round == 1 and 0 or #samples, "ciphertext that is left")
        rig.expect_usable()
        host.shut_down()
        expect_noise(read_from_copy(copy), data)
        rig.sanitize(rig.BLOCK_ERASE)
      end
    end,
  }
end

rig.scenario {
  name = "a drive with a key of its own erases no block for its first cryptographic erase",
  needs = "drive-encryption",
  set = rig.OWN_KEY,
  run = function()
    local data, copy = store_and_sample(), copy_flash()
    sim.measure()
    rig.sanitize(rig.CRYPTO_ERASE)
    expect.equal(sim.stat("ssd.nand.erases"), 0)
    expect_noise(read_from_copy(copy), data)
  end,
}

rig.scenario {
  name = "a cryptographic Format of one namespace among several is refused",
  needs = "drive-encryption",
  set = { ["ssd.namespaces"] = 2 },
  run = function()
    local data = rig.store()
    expect.fails(rig.format_cryptographically, "Invalid Format")
    expect.equal(rig.read(), data)
    rig.format_cryptographically(0xffffffff)
    expect.equal(rig.read(), rig.ZEROS)
  end,
}

for kind, action in pairs { block = rig.BLOCK_ERASE, cryptographic = rig.CRYPTO_ERASE } do
  rig.scenario {
    name = ("after any cut, a %s sanitize has either not begun or goes on to its end"):format(kind),
    needs = action == rig.CRYPTO_ERASE and "drive-encryption" or nil,
    run = function()
      local data, samples = store_and_sample()
      local is_acknowledged = false
      host.write(0, data:sub(1, 4096))
      local _, outcomes = power.explore {
        work = function()
          rig.start_sanitize(action)
          is_acknowledged = true
          rig.await_sanitize()
        end,
        check = function()
          local found, state = rig.sanitize_status().state, rig.await_sanitize()
          assert(state == "done" or state == "never" and not is_acknowledged, state)
          expect.equal(rig.read(), state == "done" and rig.ZEROS or data)
          if state == "done" then expect.equal(count_on_media(samples), 0) end
          rig.expect_usable()
          return found
        end,
        second_one_in = 16,
      }
      assert(outcomes.never and outcomes.running and outcomes.done, "the cuts missed a phase")
    end,
  }
end

rig.scenario {
  name = "after any cut, a cryptographic Format that has replaced the key has also erased what the host's keys decrypt",
  needs = "drive-encryption",
  run = function()
    local data, samples = store_and_sample()
    local copy, is_acknowledged = copy_flash(), false
    local _, outcomes = power.explore {
      work = function()
        rig.format_cryptographically()
        is_acknowledged = true
      end,
      check = function()
        rig.read()
        local left = count_on_media(samples)
        rig.expect_usable()
        host.shut_down()
        local has_new_key = read_from_copy(copy) ~= data
        assert(has_new_key or not is_acknowledged)
        expect.equal(left, has_new_key and 0 or #samples)
        return has_new_key and "new" or "old"
      end,
    }
    assert(outcomes.old and outcomes.new > 1)
  end,
}

scenario {
  name = "encryption on the host hides Sanitize if it keeps metadata on the drive",
  needs = { "drive", "block-encryption" },
  set = { ["ssd.capacity"] = "64MiB" },
  run = function()
    local data = rig.store()
    if sim.has "block-integrity" then
      expect.equal(rig.sanitize_capabilities(), 0)
      expect.fails(function() rig.start_sanitize(rig.BLOCK_ERASE) end, "Invalid")
      expect.equal(rig.read(), data)
    else
      rig.sanitize(rig.BLOCK_ERASE)
      assert(rig.read() ~= data)
    end
    rig.expect_usable()
  end,
}
