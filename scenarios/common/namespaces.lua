-- Namespace management across power cuts and the lock. Namespace 1 stays as it is, 2 is detached, and 3 comes and goes.

tags { "nightly" }

local ALL_NAMESPACES, SECURE_ERASE, ACCESS_DENIED = 0xffffffff, 1 << 9, 0x286
local IDENTIFY_ACTIVE, IDENTIFY_ALLOCATED = 0x00, 0x11

local function tiny_drive(buffer_kind)
  return {
    ["ssd.capacity"] = "768KiB", ["ssd.ftl.spare"] = 0.5, ["ssd.buffer.size"] = "16KiB",
    ["ssd.nand.channels"] = 2, ["ssd.nand.planes"] = 2, ["ssd.nand.pages_per_block"] = 4,
    ["ssd.namespaces"] = 2, ["ssd.spare_nsids"] = 1, ["ssd.buffer.kind"] = buffer_kind,
  }
end

local function page(format, ...)
  return string.pack("c4096", string.pack(format, ...))
end

local function create(blocks)
  return { admin = true, opcode = 0x0d, nsid = 0, data = page("<I8I8", blocks, blocks) }
end

local function delete(nsid)
  return { admin = true, opcode = 0x0d, nsid = nsid, cdw10 = 1 }
end

local function attach(nsid)
  return { admin = true, opcode = 0x15, nsid = nsid, data = page("<I2I2", 1, 0) }
end

local function detach(nsid)
  return { admin = true, opcode = 0x15, nsid = nsid, cdw10 = 1, data = page("<I2I2", 1, 0) }
end

local function run(command)
  return host.wait(host.submit(command))
end

local function size_of(nsid, what)
  return (string.unpack("<I8", run { opcode = "identify", nsid = nsid, cdw10 = what, length = 4096 }.data))
end

local function state_of(nsid)
  local blocks = size_of(nsid, IDENTIFY_ALLOCATED)
  if blocks == 0 then return "unallocated" end
  return ("%d blocks, %s"):format(blocks, size_of(nsid, IDENTIFY_ACTIVE) == 0 and "detached" or "attached")
end

local function create_filled(blocks)
  local nsid, data = run(create(blocks)).result, sim.random(512 * blocks)
  run(attach(nsid))
  host.write(0, data, { nsid = nsid })
  host.flush { nsid = nsid }
  return data
end

-- Returns what each namespace holds. The last of it is still in the buffer, unless that is volatile.
local function divide_drive()
  local contents = { sim.random(512 * host.blocks()) }
  host.write(0, contents[1])
  host.flush()
  run(delete(2))
  contents[2] = create_filled(13)
  run(detach(2))
  contents[3] = create_filled(61)
  return contents
end

local function expect_contents(nsid, data)
  if size_of(nsid, IDENTIFY_ACTIVE) == 0 then run(attach(nsid)) end
  expect.equal(host.read(0, #data // 512, { nsid = nsid }), data, "namespace " .. nsid)
end

local function explore_changes()
  local contents = divide_drive()
  local steps = {
    { detach(3), "61 blocks, detached" },
    { attach(3), "61 blocks, attached" },
    { delete(3), "unallocated" },
    { create(70), "70 blocks, detached" },
    { attach(3), "70 blocks, attached" },
  }
  local before, after = state_of(3), nil
  local _, outcomes = power.explore {
    work = function()
      for _, step in ipairs(steps) do
        after = step[2]
        run(step[1])
        before = after
      end
    end,
    check = function()
      local state = state_of(3)
      assert(state == before or state == after, ("'%s' is neither '%s' nor '%s'"):format(state, before, after))
      if state == "unallocated" then expect.equal(run(create(70)).result, 3) end
      expect_contents(3, state:find("^61") and contents[3] or string.rep("\0", 512 * 70))
      expect_contents(2, contents[2])
      expect_contents(1, contents[1])
      return state
    end,
  }
  for _, step in ipairs(steps) do assert(outcomes[step[2]], "no cut left " .. step[2]) end
end

scenario {
  name = "a change of namespaces is atomic at every cut, and a new namespace reads as zeros",
  platforms = { "ssd-plain", "ssd-encrypted", "fessd" },
  set = tiny_drive(),
  run = explore_changes,
}

scenario {
  name = "a change of namespaces needs no flush of a volatile buffer",
  platforms = { "ssd-plain" },
  set = tiny_drive("volatile"),
  run = explore_changes,
}

scenario {
  name = "a deleted namespace's pages are freed, wherever a cut falls",
  platforms = { "ssd-plain" },
  set = tiny_drive(),
  run = function()
    local contents = divide_drive()
    -- A secure erase of a neighbour takes from the flash all pages that are free, and no others.
    local function check()
      local state = state_of(3)
      run { opcode = "format", nsid = 1, cdw10 = SECURE_ERASE }
      expect.equal(attacker.find("flash", contents[3]) == nil, state == "unallocated")
      return state
    end
    local _, outcomes = power.explore { work = function() run(delete(3)) end, check = check }
    expect.equal(check(), "unallocated", "without a cut")
    assert(outcomes["61 blocks, attached"] and outcomes["unallocated"] > 1, "no cut fell within the deletion")
  end,
}

scenario {
  name = "deleting a large namespace finds all that was written, and takes no time for the rest",
  platforms = { "ssd-plain" },
  set = { ["ssd.capacity"] = "512GiB", ["ssd.namespaces"] = 2, ["ssd.spare_nsids"] = 1 },
  run = function()
    local blocks, places = host.blocks() - 8, {}
    run(delete(2))
    run(create(8))
    run(attach(run(create(blocks)).result))
    for index = 1, 8 do
      places[index] = math.random(0, blocks - 8)
      host.write(places[index], sim.random(4096), { nsid = 3 })
    end
    -- A checkpoint, and full blocks after it, so that recovery finds those pages in the stored map and not in the log.
    host.shut_down()
    host.reset()
    host.write(0, sim.random(8 << 20))
    power.cycle()

    sim.measure()
    run(delete(3))
    run(attach(run(create(blocks)).result))
    assert(sim.stat("ssd.instructions") < blocks / 8 / 64, "the work follows the capacity")
    for _, lba in ipairs(places) do expect.equal(host.read(lba, 8, { nsid = 3 }), string.rep("\0", 4096)) end
  end,
}

scenario {
  name = "a locked drive keeps its namespaces, and a revert empties them all",
  platforms = { "ssd-encrypted", "fessd" },
  set = tiny_drive(),
  run = function()
    local contents = divide_drive()
    owner.lock()
    for _, command in ipairs { delete(3), delete(ALL_NAMESPACES), create(8), attach(2), detach(3) } do
      command.may_fail = true
      expect.equal(run(command).status, ACCESS_DENIED)
    end
    owner.unlock()
    expect_contents(3, contents[3])

    owner.revert()
    power.cycle()
    expect.equal({ state_of(2), state_of(3) }, { "13 blocks, detached", "61 blocks, attached" })
    for nsid, data in ipairs(contents) do expect_contents(nsid, string.rep("\0", #data)) end
  end,
}
