-- The power is cut at every change of non-volatile state, on a drive so small that it collects all the time.
-- Two judges look at each recovery: the model below, and the scoreboard, which also knows what was in flight.

tags { "nightly" }

local drive = require "_drive"

local function tiny_drive(more)
  local settings = {
    ["ssd.capacity"] = "768KiB", ["ssd.ftl.spare"] = 0.5, ["ssd.buffer.size"] = "16KiB",
    ["ssd.nand.channels"] = 2, ["ssd.nand.planes"] = 2, ["ssd.nand.pages_per_block"] = 4,
  }
  for name, value in pairs(more or {}) do settings[name] = value end
  return settings
end

local ZEROS = string.rep("\0", 512)

-- What each block must hold after a cut. A block that is being changed, or is not yet durable, has several versions.
local function new_model()
  local versions, model = {}, {}

  function model.propose(lba, data)
    for block = 0, #data // 512 - 1 do
      versions[lba + block] = versions[lba + block] or { ZEROS }
      table.insert(versions[lba + block], data:sub(512 * block + 1, 512 * block + 512))
    end
  end

  function model.settle(lba, blocks)
    for block = lba, lba + blocks - 1 do
      if versions[block] then versions[block] = { table.remove(versions[block]) } end
    end
  end

  -- Returns whether any block has gone back to an older version.
  function model.check()
    local found, went_back = host.read(0, host.blocks()), false
    for block = 0, host.blocks() - 1 do
      local content, allowed, version = found:sub(512 * block + 1, 512 * block + 512), versions[block] or { ZEROS }, nil
      for index, candidate in ipairs(allowed) do
        if candidate == content then version = index end
      end
      assert(version, ("block %d is none of its %d versions"):format(block, #allowed))
      went_back = went_back or version < #allowed
    end
    return went_back
  end

  return model
end

-- Writes and trims of all alignments. Half of them fall on a few pages, which are then rewritten while they drain.
local function mixed_step(model, durable)
  local blocks = math.random(1, 12)
  local lba = math.random(0, (math.random(2) == 1 and 32 or host.blocks()) - blocks)
  if math.random(8) == 1 then
    model.propose(lba, ZEROS:rep(blocks))
    host.trim(lba, blocks)
  else
    local data = sim.random(512 * blocks)
    model.propose(lba, data)
    local forced = math.random(6) == 1
    host.write(lba, data, { fua = forced })
    durable = durable or forced
  end
  if durable then model.settle(lba, blocks) end
end

local function aged_drive(steps)
  local model, data = new_model(), sim.random(512 * host.blocks())
  model.propose(0, data)
  host.write(0, data)
  for _ = 1, steps or 150 do mixed_step(model) end
  host.flush()
  model.settle(0, host.blocks())
  sim.measure()
  return model
end

local function require_collection()
  assert(sim.stat("ssd.nand.erases") >= 3, "the work did not include collection")
end

drive.scenario {
  name = "acknowledged writes survive every cut, during collection and a checkpoint too",
  set = tiny_drive(),
  run = function()
    local model = aged_drive()
    drive.explore {
      work = function()
        for _ = 1, 30 do mixed_step(model, true) end
        host.shut_down()
        require_collection()
      end,
      check = function()
        model.check()
        -- The recovered drive must also go on working, and must not change its mind at the next boot.
        for _ = 1, 4 do mixed_step(model, true) end
        power.cycle()
        model.check()
      end,
    }
  end,
}

drive.scenario {
  name = "with many commands in flight and failing flash, every cut leaves what the scoreboard allows",
  set = tiny_drive { ["ssd.capacity"] = "1MiB", ["ssd.ftl.spare"] = 0.65, ["ssd.nand.failure_rate"] = 0.02 },
  run = function()
    local lighter = drive.has_journal() -- It programs several times the pages, and so would use up the spare blocks.
    aged_drive(lighter and 10 or nil)
    drive.explore {
      work = function()
        for _ = 1, lighter and 2 or 6 do
          for _ = 1, 8 do
            local blocks = math.random(1, 16)
            local command = { opcode = "write_zeroes", lba = math.random(0, 160), blocks = blocks }
            if math.random(5) > 1 then command.opcode, command.data = "write", sim.random(512 * blocks) end
            host.submit(command)
          end
          host.wait()
        end
        require_collection()
      end,
      check = function()
        sim.measure()
        host.read(0, host.blocks())
        expect.equal(sim.stat("io.verified_bytes"), 512 * host.blocks())
      end,
    }
  end,
}

drive.scenario {
  name = "with a volatile buffer, flushed writes survive every cut and others can be lost",
  set = tiny_drive { ["ssd.buffer.kind"] = "volatile" },
  run = function()
    local model, writing = aged_drive(), false
    local _, outcomes = drive.explore {
      work = function()
        for _ = 1, 10 do
          writing = true
          for _ = 1, 3 do mixed_step(model) end
          writing = false
          host.flush()
          model.settle(0, host.blocks())
        end
        require_collection()
      end,
      check = function()
        if model.check() and not writing then return "lost an acknowledged write" end
      end,
    }
    sim.metric("cuts that lost an unflushed write", outcomes["lost an acknowledged write"] or 0)
    assert(drive.samples() or outcomes["lost an acknowledged write"], "no cut lost anything from a volatile buffer")
  end,
}

drive.scenario {
  name = "a second cut, during recovery, loses nothing either",
  set = tiny_drive(),
  run = function()
    local model = aged_drive()
    for change = 1, 40, 3 do
      power.cut_at { change = change }
      expect.fails(function()
        while true do mixed_step(model, true) end
      end, "the power was cut")
      drive.explore { work = power.on, check = function() model.check() end }
    end
  end,
}

drive.scenario {
  name = "a trim of a buffered page never uncovers the older one on flash",
  set = tiny_drive(),
  run = function()
    local model, data = aged_drive(), sim.random(4096)
    sim.wait("20ms")
    model.propose(0, data)
    host.write(0, data)
    model.settle(0, 8)
    model.propose(0, ZEROS:rep(8))
    drive.explore { work = function() host.trim(0, 8) end, check = function() model.check() end }
  end,
}
