-- Faults of every kind at random, under reads, writes and trims. The scoreboard judges each read that succeeds.

tags { "nightly" }

local rig = require "_rig"

local ROUNDS, SPAN = os.getenv("COFFER_PAPER_SIZE") and 200 or 8, 1024

local function when(how)
  how.skip, how.count = math.random(0, 12), math.random(3)
  return how
end

local function heads() return math.random(2) == 1 end

-- None of these destroys data.
local FAULTS = {
  function() fault.nand("read", { skip = math.random(0, 12), count = math.random(3) }) end,
  function() if sim.stat("ssd.nand.failures") < 4 then fault.nand(heads() and "program" or "erase") end end,
  function() fault.completion(when { status = 0x006, carried_out = heads() }) end,
  function() fault.completion(when { lost = true, carried_out = heads() }) end,
  function() fault.completion(when { late = math.random(3000000) }) end,
  function() fault.link_down { after = math.random(200000), duration = math.random(100000) } end,
  fault.fatal,
}

local function submit()
  local kind, lba, blocks = math.random(10), math.random(0, SPAN - 24), math.random(24)
  local command = { opcode = "read", lba = lba, blocks = blocks }
  if kind <= 5 then
    command = { opcode = "write", lba = lba, data = sim.random(512 * blocks), fua = kind == 1 }
  elseif kind == 6 then
    command = heads() and { opcode = "flush" } or { opcode = "write_zeroes", lba = lba, blocks = blocks }
  end
  command.may_fail = true
  return host.submit(command)
end

for _, buffer in ipairs { "capacitor", "volatile" } do
  scenario {
    name = "after any passing fault every block can be read, and is right, with a buffer that is " .. buffer,
    platforms = rig.PLATFORMS,
    set = rig.small { ["ssd.buffer.kind"] = buffer, ["dshield.cmac_cache.size"] = "4KiB" },
    run = function()
      local failed = 0
      for _ = 1, ROUNDS do
        local commands, strikes_at = {}, math.random(16)
        for index = 1, 16 do
          if index == strikes_at then FAULTS[math.random(#FAULTS)]() end
          commands[index] = submit()
          sim.wait(math.random(20000))
        end
        sim.wait("5ms")
        fault.clear()
        rig.reconnect()
        for _, command in ipairs(commands) do failed = failed + (host.wait(command).status == 0 and 0 or 1) end
        if math.random(4) == 1 then power.cycle() end
        if heads() then host.read(0, SPAN) end
      end
      assert(failed > 0, "no fault reached the host")
      power.cycle()
      host.read(0, SPAN)
    end,
  }
end

local DESTRUCTIVE = {
  function() fault.nand("read", when { permanent = true }) end,
  function() fault.nand("read", { skip = math.random(0, 12), count = 8 }) end,
  function() fault.completion(when { status = rig.UNREADABLE, carried_out = heads() }) end,
  function() fault.hold_up("buffer", { share = math.random() }) end,
}

scenario {
  name = "what a fault destroys is an error, and never stale",
  platforms = rig.PLATFORMS,
  set = rig.small { ["ssd.buffer.kind"] = "capacitor", ["dshield.cmac_cache.size"] = "4KiB" },
  run = function()
    local unreadable = 0
    for _ = 1, ROUNDS do
      DESTRUCTIVE[math.random(#DESTRUCTIVE)]()
      for _ = 1, 16 do submit() end
      host.wait()
      power.cut()
      fault.clear()
      power.on()
      local before = unreadable
      for lba = 0, SPAN - 1, 16 do unreadable = unreadable + (pcall(host.read, lba, 16) and 0 or 1) end
      if unreadable - before == SPAN // 16 then rig.format() end
    end
    assert(unreadable > 0, "nothing was destroyed")
  end,
}
