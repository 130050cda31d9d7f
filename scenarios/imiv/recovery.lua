-- Figures 10 and 11: how long each scheme takes to recover, and what it must do as the power fails under eADR.

tags { "paper", "nightly" }

local study = require "_study"

local papers, twins = study.papers, study.twins

local TREES = { "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf", "imiv" }
local CAPACITIES = { "512GiB", "1TiB", "2TiB", "4TiB" }

scenario {
  name = "recovery, by the module's capacity",
  platforms = TREES,
  sweep = { ["nvdimm.capacity"] = CAPACITIES },
  run = function()
    -- The cut comes in the midst of writes, so that the queues are full and some pages are hot.
    power.cut_at { after = "200us" }
    expect.fails(function() pmem.traffic { span = "256KiB", count = 1e6, writes = 1 } end, "the power was cut")
    power.on()
    pmem.traffic { span = "256KiB", order = "sequential" }
  end,
  compare = function(runs)
    local points = papers.points(runs, CAPACITIES)
    local function took(capacity, platform) return points[capacity][platform].metrics["nvm.recovery_ns"] end
    local row = report.table {
      title = "iMIV's Figure 10: time to recover", columns = CAPACITIES, chart = "lines", unit = "us",
    }
    for _, platform in ipairs(TREES) do
      row(platform, function(size) return took(size, platform) / 1000 end, { plotted = took("4TiB", platform) > 0 })
    end
    local function growth(platform) return took("4TiB", platform) / took("512GiB", platform) end
    study.structure {
      claim = "`imiv`'s recovery does not depend on the capacity: 4 TiB over 512 GiB", published = "No rebuild",
      verdict = papers.below("%.2f times", growth("imiv"), 1.5),
    }
    expect.near(growth("nvm-triad"), 8, "1%")
    expect.near(growth("nvm-sbmf"), 8, "1%")
    assert(growth("imiv") < 1.5 and took("4TiB", "imiv") < 1e6, "imiv's recovery depends on the capacity")
  end,
}

local PAGES = (8 << 20) // 10 // 4096

local function cut_with_dirty_pages()
  local data, pages = sim.random(4096), {}
  for index = 1, PAGES do
    pages[index] = math.random(0, (1 << 30) // 4096 - 1) * 4096
    pmem.store(pages[index], data)
  end
  sim.measure()
  power.cut()
  local in_module = sim.has "tree-in-module" and sim.stat("nvdimm.ive.hash_operations") or 0
  sim.metric("lines written back", sim.stat("nvm.writes"))
  sim.metric("link blocks written", sim.stat("nvm.link.write_blocks"))
  sim.metric("link blocks read", sim.stat("nvm.link.read_blocks"))
  sim.metric("media blocks written", sim.stat("nvdimm.media.write_blocks"))
  sim.metric("pads", sim.stat("nvm.aes.operations"))
  sim.metric("hashes in the controller", sim.stat("nvm.hash.operations"))
  sim.metric("hashes in the module", in_module)
  power.on()
  sim.metric("recovery (ms)", sim.stat("nvm.recovery_ns") / 1e6)
  for _, page in ipairs(pages) do expect.equal(pmem.load(page, 4096), data) end
end

local lower_tree -- The blocks that nvm-bmt writes if the levels in Table III's buffer of upper nodes stay on the chip
scenario {
  name = "eADR, with the tree's two upper levels left on the chip",
  platforms = twins.published { "nvm-bmt" },
  set = { ["host.eadr"] = true, ["nvm.tree.persisted_levels"] = 6 },
  run = cut_with_dirty_pages,
  compare = function(runs) lower_tree = runs[1].metrics["link blocks written"] end,
}

scenario {
  name = "eADR, with a tenth of the 8 MiB cache dirty",
  platforms = twins.platforms(study.PLATFORMS),
  set = { ["host.eadr"] = true },
  run = cut_with_dirty_pages,
  compare = function(runs)
    local function blocks(platform, name) return runs[name(platform)].metrics["link blocks written"] end
    local function over_imiv(platform, name) return blocks(platform, name) / blocks("imiv", name) end
    local row = report.table {
      title = "iMIV's Figure 11: link blocks written at power-down", columns = study.PLATFORMS, chart = "bars",
      unit = "times imiv",
    }
    row("as published", function(platform) return over_imiv(platform, twins.name) end)
    papers.published(row, { ["nvm-bmt"] = 4.33, ["nvm-plp"] = 4.33 })
    row("sound", function(platform) return over_imiv(platform, twins.sound) end)
    local function for_line(platform) return blocks(platform, twins.name) / blocks("nvm-plain", twins.name) end
    papers.figures(study.MACHINE)("imiv-21", twins.both(function(name) return over_imiv("nvm-bmt", name) end),
      lower_tree and ("A line takes %.0f blocks on `nvm-bmt` and %.0f on `imiv`, as the paper's design has it. If "
        .. "the two levels in Table III's buffer of upper nodes are not written with each line, the ratio is %.2f.")
      :format(for_line "nvm-bmt", for_line "imiv", lower_tree / blocks("imiv", twins.name)))
    expect.near(over_imiv("nvm-bmt", twins.sound), 11 / 2, "1%")
  end,
}
