-- The power is cut at every change of non-volatile state, on tiny drives with several bits in a cell. The scoreboard
-- judges each recovery. scenarios/security does the same for sanitize and for updates of the firmware.

local drives = require "_drives"

local function step()
  local blocks = math.random(1, 40)
  local lba = math.random(0, host.blocks() - blocks)
  if math.random(10) == 1 then host.trim(lba, blocks) else host.write(lba, sim.random(512 * blocks)) end
  if math.random(12) == 1 then sim.wait "20ms" end
end

local function explore(steps, one_in)
  host.write(0, sim.random(512 * host.blocks()))
  for _ = 1, 300 do step() end
  sim.measure()
  power.explore {
    one_in = drives.IS_FULL_SIZE and 1 or one_in,
    work = function()
      for _ = 1, steps do step() end
      for _ = 1, 8 do host.write(8 * math.random(0, 100), sim.random(8192), { fua = true }) sim.wait "3ms" end
      sim.wait "50ms"
      host.shut_down()
      local folded = sim.stat "ssd.nand.slc_erases"
      assert(folded > 0, "the work did not include folding")
      assert(sim.stat "ssd.nand.erases" > folded and sim.stat "ssd.nand.erases" >= 3, "nor collection")
    end,
    check = function()
      drives.verify_all()
      -- The recovered drive must also go on working, and must not change its mind at the next boot.
      for _ = 1, 4 do step() end
      power.cycle()
      drives.verify_all()
    end,
  }
end

scenario {
  name = "acknowledged writes survive every cut, during folding and collection too",
  platforms = drives.FAMILY,
  set = drives.settings(drives.TINY),
  run = function() explore(20, 4) end,
}

local OTHERS = {
  { "MLC with pages of 4 KiB, on one core", {
    ["nand.cell"] = "mlc", ["nand.page_size"] = "4KiB", ["nand.pages_per_block"] = 8, ["nand.plane_rule"] = "any-page",
    capacity = "3MiB", cores = 1,
  } },
  { "QLC with pages of 32 KiB", {
    ["nand.cell"] = "qlc", ["nand.page_size"] = "32KiB", ["nand.planes"] = 1, ["nand.pages_per_block"] = 8,
    capacity = "10MiB", ["ftl.spare"] = 0.8, cores = 2,
  } },
  { "TLC whose programs and erases fail", { ["nand.failure_rate"] = 0.002, capacity = "12MiB", ["ftl.spare"] = 0.8 } },
}
for _, other in ipairs(OTHERS) do
  scenario {
    name = "and so they do on " .. other[1],
    platforms = { "tlc-plain" },
    set = drives.settings(drives.TINY, other[2]),
    run = function() explore(20, 8) end,
  }
end

scenario {
  name = "a series of cuts in the middle of word lines uses up no blocks",
  platforms = { "tlc-plain" },
  set = drives.settings(drives.TINY, { ["ftl.slc_cache"] = 0 }),
  run = function()
    host.write(0, sim.random(512 * host.blocks()))
    for round = 1, 150 do
      power.cut_at { change = 2 + round % 11 }
      expect.fails(function()
        while true do step() end
      end, "the power was cut")
      power.on()
    end
    host.write(0, sim.random(512 * host.blocks()))
    drives.verify_all()
  end,
}
