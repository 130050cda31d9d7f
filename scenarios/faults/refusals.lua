-- Commands that destroy data, and that the drive refuses or fails: on every layer, only what the drive itself has
-- dropped is gone.

tags { "nightly" }

local rig = require "_rig"

local INTERNAL_ERROR, PAGES = 0x006, 40
local PLATFORMS = { "ssd-plain", "nvme-crypt", "nvme-crypt-integrity", "dshield", "dshield-pro" }

local function zeros(blocks) return string.rep("\0", 512 * blocks) end

-- Each destroys blocks 3 to 302 at least, which begin and end within a page, a fused block and a page of tags.
local COMMANDS = {
  { "dataset_management", function() host.trim(3, 300) end },
  { "write_zeroes", function() host.wait(host.submit { opcode = "write_zeroes", lba = 3, blocks = 300 }) end },
  { "format", rig.format },
}

local function fail_next(opcode, carried_out)
  -- The layer has the drive deallocate what is to read as zeros.
  if opcode == "write_zeroes" and rig.has_journal() then opcode = "dataset_management" end
  fault.completion { opcode = opcode, status = INTERNAL_ERROR, carried_out = carried_out }
end

for _, namespaces in ipairs { 1, 2 } do
  scenario {
    name = "a trim, a Write Zeroes or a format that the drive refuses loses nothing, of namespaces: " .. namespaces,
    platforms = namespaces == 1 and PLATFORMS or { "dshield" },
    set = rig.small { ["ssd.namespaces"] = namespaces },
    run = function()
      for _, command in ipairs(COMMANDS) do
        local data = rig.store(0, PAGES)
        fail_next(command[1], false)
        expect.fails(command[2], "Internal Error")
        if command[1] == "write_zeroes" then power.cycle() end -- before anything has looked at the blocks
        rig.expect_lasting { [0] = data }
      end
    end,
  }
end

scenario {
  name = "one that fails after the drive has carried it out leaves the old data or zeros, and no error",
  platforms = PLATFORMS,
  set = rig.small(),
  run = function()
    for _, command in ipairs(COMMANDS) do
      rig.store(0, PAGES)
      rig.rest()
      fail_next(command[1], true)
      expect.fails(command[2], "Internal Error")
      if command[1] == "write_zeroes" then power.cycle() end
      rig.expect_lasting { [0] = host.read(0, 8 * PAGES) }
    end
  end,
}

scenario {
  name = "a trim through a journal either succeeds or changes nothing, whichever kind of command the drive refuses",
  platforms = { "nvme-crypt-integrity" },
  set = rig.small { ["ssd.buffer.kind"] = "volatile" },
  run = function()
    for _, how in ipairs {
      { opcode = "write" }, { opcode = "read" }, { opcode = "flush" }, { opcode = "dataset_management", skip = 2 },
    } do
      local data = rig.store(0, PAGES)
      rig.rest()
      how.status, how.carried_out, how.count = INTERNAL_ERROR, false, 1000
      fault.completion(how)
      local trimmed = pcall(host.trim, 0, 300)
      assert(fault.pending() < 1000, "the drive refused no " .. how.opcode)
      fault.clear()
      expect.equal(host.read(0, 300), trimmed and zeros(300) or data:sub(1, 300 * 512), how.opcode)
    end
  end,
}

scenario {
  name = "a worn-out drive refuses a trim whole, though its buffer could take the ends",
  platforms = { "ssd-plain" },
  set = rig.small { ["ssd.nand.endurance"] = 2, ["ssd.buffer.kind"] = "volatile" },
  run = function()
    local data = rig.store(0, PAGES, { fua = true })
    expect.fails(function()
      while true do rig.store(8 * math.random(PAGES, 200), 1) end
    end, "Write Fault")
    for _, command in ipairs(COMMANDS) do
      power.cycle()
      expect.fails(command[2], "Write Fault")
      expect.equal(host.read(0, 8 * PAGES), data)
    end
  end,
}
