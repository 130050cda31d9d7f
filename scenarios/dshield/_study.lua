-- What the reproductions of the paper's figures share: its sizes, their scale, and the systems that are compared.

local _, path = ...
local folder = path:match("^(.-)[^/]*$")
local papers = dofile(folder .. "../common/_papers.lua")

local twins = papers.as_published "dshield"

-- The smallest size is that at which the chip still holds a fused block for each thread.
local study = { papers = papers, DIVISOR = papers.divisor(128, 8) }

-- Tables I and II, before scaling.
study.CAPACITY, study.CACHE, study.FUSED_CACHE, study.SPACE = 512000000000, 256 << 10, 128 << 20, 8 << 30
study.THREADS, study.WARM_UP, study.REQUESTS = 4, 10000, 128 << 10
study.COVERED = 16 << 10 -- By a fused block

-- The systems of the paper's figures, in their order there. Each is a platform, or a layer of Linux's on nvme-plain.
study.SOFTWARE = { "dm-crypt", "dm-integrity" }
study.SHIELDED = { "dshield", "dshield-hyb", "dshield-pro" }
study.HARDWARE = { "nvme-plain", table.unpack(study.SHIELDED) }
study.PROTECTED = { "dm-crypt", "dm-integrity", table.unpack(study.SHIELDED) }
study.ALL = { "nvme-plain", table.unpack(study.PROTECTED) }
study.BY_COST = { "nvme-plain", "dshield-pro", "dshield-hyb", "dshield", "dm-crypt", "dm-integrity" } -- In the paper

-- Settings for experiments. Without a logic-block buffer, a read goes to the drive only when its metadata have come.
study.WAITING = { ["dshield.block_buffer.sectors"] = 0 }
study.QUICK_CIPHER = { ["host.memory.aes.latency"] = "1ns", ["host.memory.hash.latency"] = "1ns" }

-- Any change, however small, gives a boot another layout of memory and its threads another course. These clocks are
-- 0.1% apart.
study.NUDGED = { ["host.clock"] = "3003MHz" }
study.TWO_BOOTS = { ["host.clock"] = { "3000MHz", study.NUDGED["host.clock"] } }

local function layer_of(system) return system:match "^dm%-.*" end

-- Completes the description of an image (see _guest.lua), for a study that divides the paper's sizes by `divisor`. The
-- key is the default of Ubuntu 18.04's cryptsetup, and the journal that of dm-integrity on the paper's drive. Linux
-- caches that layer's tags in a fiftieth of Table I's memory.
function study.image(divisor, fields)
  fields.name = ("%s-%d"):format(fields.name, divisor)
  fields.key_bytes = fields.key_bytes or 32
  fields.journal = math.max((64 << 20) // divisor, 1 << 20)
  fields.tag_cache = (16 << 30) // 50 // divisor
  return fields
end

-- The drive shrinks too, as its size sets the height of the tree. A cache on the chip has at least four blocks.
function study.settings(platform, divisor, more)
  local set = { ["ssd.capacity"] = study.CAPACITY // divisor }
  local capabilities = catalog.platform(platform).capabilities
  if capabilities.dshield then
    set["dshield.cmac_cache.size"] = math.max(study.CACHE // divisor, 2048)
    set["dshield.tree_cache.size"] = set["dshield.cmac_cache.size"]
  end
  if capabilities["dshield-ram-cache"] then set["dshield.fused_cache.size"] = study.FUSED_CACHE // divisor end
  for name, value in pairs(more or {}) do
    if capabilities.dshield or not name:find "^dshield%." then set[name] = value end
  end
  return set
end

-- The runs of one file, and the conclusion that is drawn when all have passed.
local Campaign = {}
Campaign.__index = Campaign

-- `divisor` is that of the paper's sizes, and `set` has further settings for every run.
function study.campaign(divisor, set) return setmetatable({ divisor = divisor, set = set, pending = 0 }, Campaign) end

local function merged(...)
  local all = {}
  for index = 1, select("#", ...) do
    for name, value in pairs(select(index, ...) or {}) do all[name] = value end
  end
  return all
end

local function mean_metrics(runs)
  local means = {}
  for name, value in pairs(runs[1].metrics) do
    means[name] = #runs == 1 and value or study.mean(runs, function(run) return run.metrics[name] end)
  end
  return means
end

-- Each run is a scenario of its own, since `set` would give Pro's cache to all.
function Campaign:declare_run(spec, system, platform, reference, found)
  local name = reference:match "[^:]*$"
  self.pending = self.pending + 1
  scenario {
    name = ("%s, %s %s"):format(spec.name, layer_of(system) and "with " .. system .. " on" or "on", name),
    platforms = { reference },
    set = study.settings(platform, spec.divisor or self.divisor, merged(self.set, spec.set)),
    sweep = spec.sweep,
    fast_forward = true,
    run = function(chosen)
      if chosen ~= name then sim.skip("its settings are for " .. name) end
      spec.run(layer_of(system), system)
    end,
    compare = function(runs)
      if spec.points then spec.points[name] = runs end
      found[system], self.pending = merged(found[system], mean_metrics(runs)), self.pending - 1
      if self.pending == 0 then self.conclusion() end
    end,
  }
end

-- Has `run(layer, system)` called for each of `systems` as published, and for each of `sound` on the sound platforms. A
-- `divisor` and a `set` override the campaign's. Returns `published` and `sound`, which will have each system's
-- metrics. They are added to those of `into`, if that is given. With a `sweep` they are the means of its points, and a
-- table `points` is given each platform's runs.
function Campaign:declare(spec)
  local found = spec.into or { published = {}, sound = {} }
  for _, system in ipairs(spec.systems) do
    local platform = layer_of(system) and "nvme-plain" or system
    self:declare_run(spec, system, platform, twins.published { platform }[1], found.published)
  end
  for _, system in ipairs(spec.sound or {}) do self:declare_run(spec, system, system, system, found.sound) end
  return found
end

function Campaign:conclude(conclusion) self.conclusion = conclusion end

-- Recording

local COUNTS = {
  "sim.time_ns", "io.reads", "io.writes", "io.read_bytes", "io.write_bytes", "host.instructions", "host.core.busy_ns",
  "host.cache.l3.misses", "host.memory.aes.operations", "host.memory.hash.operations",
}
local ENGINE_COUNTS = {
  "dshield.commands", "dshield.sectors", "dshield.cmac_cache.misses", "dshield.cmac_cache.stall_ns",
  "dshield.fused_cache.hits", "dshield.metadata.reads", "dshield.metadata.writes", table.unpack(COUNTS),
}

function study.counts()
  local values = {}
  for _, name in ipairs(sim.has "dshield" and ENGINE_COUNTS or COUNTS) do values[name] = sim.stat(name) end
  return values
end

-- Keeps the counts of the measured phase as "LABEL STATISTIC", less those of `before`.
function study.record(label, before)
  for name, value in pairs(study.counts()) do
    sim.metric(label .. " " .. name, value - (before and before[name] or 0), { listed = false })
  end
end

-- Reporting

-- The arithmetic mean of `value(item)`, as the paper's are.
function study.mean(items, value)
  local sum = 0
  for _, item in ipairs(items) do sum = sum + value(item) end
  return sum / #items
end

-- How many times as long a system took as nvme-plain, in the mean of some labels. `runs` has each system's metrics.
function study.slowdown(runs, system, labels)
  return study.mean(labels, function(label)
    return runs[system][label .. " ns"] / runs["nvme-plain"][label .. " ns"]
  end)
end

function study.overhead(runs, system, labels) return 100 * (study.slowdown(runs, system, labels) - 1) end

-- What each of some experiments found as published, with the main runs' nvme-plain unless it has its own.
function study.beside(main, experiments)
  local completed = {}
  for name, found in pairs(experiments) do
    completed[name] = merged({ ["nvme-plain"] = main.published["nvme-plain"] }, found.published)
  end
  return completed
end

local function hits_among(count)
  return function(runs, system, labels)
    return study.mean(labels, function(label)
      return 100 * (1 - runs[system][label .. " dshield.cmac_cache.misses"] / runs[system][label .. " " .. count])
    end)
  end
end

-- The percentage of the requests of some labels, or of their sectors, that caused no fetch of a fused block.
study.hits, study.sector_hits = hits_among "dshield.commands", hits_among "dshield.sectors"

-- A figure's two values, from what a campaign found. Linux's layers have nothing to repair, and run only as published.
function study.both(found, system, measure)
  return { ours = measure(found.published, system), sound = found.sound[system] and measure(found.sound, system) }
end

-- The same table as published and for the sound platforms. `rows` has { name, labels, paper }, where the last is
-- optional, and a cell is `value(runs, system, labels)`.
function study.tabulate(found, title, unit, rows, value)
  for _, set in ipairs { { "published", "as published" }, { "sound", "sound" } } do
    local runs, columns = found[set[1]], {}
    for _, system in ipairs(study.PROTECTED) do columns[#columns + 1] = runs[system] and system end
    if #columns == 0 then return end
    local row = report.table {
      title = ("D-Shield's %s, %s"):format(title, set[2]), columns = columns, unit = unit,
      chart = set[1] == "published" and "bars" or nil,
    }
    for _, each in ipairs(rows) do
      row(each[1], function(system) return value(runs, system, each[2]) end)
      if each[3] and set[1] == "published" then papers.published(row, each[3]) end
    end
  end
end

-- The paper's values for the protected systems, in their order.
function study.by_system(...)
  local cells = {}
  for index, system in ipairs(study.PROTECTED) do cells[system] = select(index, ...) end
  return cells
end

-- A table of experiments, as published. `rows` has { name, runs, labels }, and a system that lacks those has no cell.
function study.tabulate_experiments(title, unit, rows, value)
  local row = report.table { title = "D-Shield: " .. title, columns = study.PROTECTED, unit = unit }
  for _, each in ipairs(rows) do
    local name, runs, labels = table.unpack(each)
    row(name, function(system)
      for _, label in ipairs(labels) do
        if not (runs[system] and runs[system][label .. " ns"]) then return nil end
      end
      return value(runs, system, labels)
    end)
  end
end

-- What `cost(runs, system)` makes of nvme-plain itself, given its runs with the settings `NUDGED`.
function study.scatter(main, nudged, cost)
  return cost({ ["nvme-plain"] = main.published["nvme-plain"], nudged = nudged.published["nvme-plain"] }, "nudged")
end

function study.tabulate_scatter(title, main, nudged, labels)
  local row = report.table {
    title = ("D-Shield's %s: nvme-plain with a clock that is 0.1%% faster"):format(title), columns = labels, unit = "%",
  }
  row("change in time", function(label)
    return study.scatter(main, nudged, function(runs, system) return study.overhead(runs, system, { label }) end)
  end)
end

-- Reports whether the systems' costs, in percent, are in the paper's order.
function study.report_order(scale, what, cost, cause)
  papers.trends("D-Shield", scale) {
    claim = "The order of the schemes by " .. what, published = "As in the criterion", cause = cause,
    verdict = papers.rising("%.1f%%", papers.items(study.BY_COST, cost)),
  }
end

-- Reports five figures, whose ids go up from `first_id` in the paper's order of cost, and that order. `cost(runs,
-- system)` is in percent, for what was `found`, and `note(system)` has the experiments. `nudged` is as for `scatter`.
function study.report_costs(fields)
  local figure = papers.figures(fields.scale)
  local scatter = (" The baseline itself scores %.1f%% if its clock is 0.1%% faster."):format(
    study.scatter(fields.found, fields.nudged, fields.cost))
  for index = 2, #study.BY_COST do
    local system = study.BY_COST[index]
    figure(("dshield-%02d"):format(fields.first_id + index - 2), study.both(fields.found, system, fields.cost),
      fields.note(system) .. (layer_of(system) and "" or scatter))
  end
  local function cost(system) return fields.cost(fields.found.published, system) end
  study.report_order(fields.scale, fields.what, cost, "For Hyb: " .. fields.note "dshield-hyb")
  assert(cost "dshield" < cost "dm-crypt" and cost "dm-crypt" < cost "dm-integrity", "software costs too little")
end

return study
