-- Figures 4, 5, 8 and 9 of the paper under one profile. The published values are those that its text states, or that
-- follow from the speed-ups that it states. Means are geometric.

local study = require "_study"

local papers, figure, trend = study.papers, study.figure, study.trend

local CONTENTS = { "data", "counters", "macs", "tree" }
local STATISTICS = { "nvm.reads", "nvm.writes", "host.cache.accesses" }
for _, place in ipairs { "nvm.link.", "nvdimm.media." } do
  for _, content in ipairs(CONTENTS) do
    table.insert(STATISTICS, place .. content .. ".read_blocks")
    table.insert(STATISTICS, place .. content .. ".write_blocks")
  end
end

-- Table V: reads for each write, and writes in a thousand accesses.
local TABLE_V = {
  arrswp = { 5.54, 13.1 }, queue = { 10.28, 1.89 }, bst = { 12.85, 3.89 }, btree = { 13.43, 2.2 },
  ctree = { 28.41, 0.3 }, hmap = { 6.28, 2.2 }, ["redis-like"] = { 0.21, 55.6 }, rbtree = { 13.45, 1.39 },
  randrw = { 3.07, 9.3 }, seqrw = { 2.07, 13.9 },
}

local function published(bmt, plp, triad, promt, sbmf, serial)
  return {
    ["nvm-bmt"] = bmt, ["nvm-plp"] = plp, ["nvm-triad"] = triad, ["nvm-promt"] = promt, ["nvm-sbmf"] = sbmf,
    ["imiv-serial"] = serial,
  }
end

-- Returns the means.
local function run_times(title, runs, form, paper)
  local row = report.table {
    title = title .. ": run time", columns = study.PLATFORMS, chart = "bars", unit = "times nvm-plain",
  }
  for _, workload in ipairs(study.WORKLOADS) do
    row(workload, function(platform)
      return study.recorded(runs[platform], form, workload) / study.recorded(runs["nvm-plain"], form, workload)
    end)
  end
  local mean = {}
  for _, platform in ipairs(study.PLATFORMS) do
    mean[platform] = study.ratio(runs[platform], runs["nvm-plain"], form)
  end
  row("mean", mean)
  if paper.mean then papers.published(row, paper.mean) end
  row("mean, relative to imiv", function(platform) return mean[platform] / mean.imiv end, { plotted = false })
  papers.published(row, paper.over_imiv)

  assert(mean["nvm-plain"] < mean["nvm-smac"] and mean["nvm-smac"] < mean["nvm-bmt"], "protection costs nothing")
  assert(mean.imiv < mean["nvm-bmt"] and mean.imiv < mean["nvm-triad"], "the tree costs as much in the module")
  return mean
end

-- Blocks read and written, over all the workloads.
local function blocks(run, place, contents)
  local sum = 0
  for _, workload in ipairs(study.WORKLOADS) do
    for _, content in ipairs(contents) do
      for _, way in ipairs { ".read_blocks", ".write_blocks" } do
        sum = sum + study.recorded(run, "aware", workload, place .. content .. way)
      end
    end
  end
  return sum
end

-- Returns each platform's blocks over imiv's, and the tree's share of nvm-bmt's in percent.
local function traffic(title, runs, place, paper)
  local row = report.table { title = title, columns = study.PLATFORMS, chart = "bars", unit = "times nvm-plain's" }
  local function all(platform) return blocks(runs[platform], place, CONTENTS) end
  local function over_imiv(platform) return all(platform) / all("imiv") end
  local function tree_share(platform) return 100 * blocks(runs[platform], place, { "tree" }) / all(platform) end
  for _, content in ipairs(CONTENTS) do
    row(content, function(platform) return blocks(runs[platform], place, { content }) / all("nvm-plain") end)
  end
  row("in all", function(platform) return all(platform) / all("nvm-plain") end)
  if not paper then return assert(tree_share("imiv") > 0, "no node reaches the media") end
  row("in all, relative to imiv", over_imiv, { plotted = false })
  papers.published(row, paper)
  row("the tree's share (%)", tree_share, { plotted = false })
  papers.published(row, { ["nvm-bmt"] = 71 })
  assert(tree_share("imiv") == 0 and all("imiv") < all("nvm-sbmf") and all("nvm-triad") < all("nvm-bmt"))
  return over_imiv, tree_share("nvm-bmt")
end

local function intensity(title, run)
  local row = report.table { title = title, columns = { "reads/write", "the paper", "writes/1000", "(paper)" } }
  for _, workload in ipairs(study.WORKLOADS) do
    local function count(name) return study.recorded(run, "aware", workload, name) end
    row(workload, {
      ["reads/write"] = count("nvm.reads") / count("nvm.writes"), ["the paper"] = TABLE_V[workload][1],
      ["writes/1000"] = 1000 * count("nvm.writes") / count("host.cache.accesses"), ["(paper)"] = TABLE_V[workload][2],
    })
  end
end

local MORE_WRITES = "Our programs write far more often than Table V's."
local ONE_HASH_UNIT = "With one hash unit, hashing limits whatever does not pipeline it, so Triad gains little."

local function report_run_times(runs, aware, agnostic, fences)
  figure("imiv-01", 100 * (aware["nvm-bmt"] - 1), MORE_WRITES)
  figure("imiv-02", 100 * (aware.imiv - 1), MORE_WRITES)
  figure("imiv-03", aware["nvm-bmt"] / aware.imiv, MORE_WRITES)
  local function redis(platform) return study.recorded(runs[platform], "aware", "redis-like") end
  figure("imiv-04", redis("nvm-bmt") / redis("imiv"),
    ("In the paper Redis is slowed far more than the rest. Our `redis-like` is not: `nvm-bmt` takes %.1f times as long "
      .. "as `nvm-plain`, and %.1f in the mean."):format(redis("nvm-bmt") / redis("nvm-plain"), aware["nvm-bmt"]))
  figure("imiv-05", agnostic["nvm-bmt"] / agnostic.imiv)
  for index, rival in ipairs { "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf" } do
    figure(("imiv-%02d"):format(5 + index), aware[rival] / aware.imiv)
    figure(("imiv-%02d"):format(9 + index), agnostic[rival] / agnostic.imiv)
  end
  local in_controller, in_module = aware["nvm-bmt"] / aware["nvm-plp"], aware["imiv-serial"] / aware.imiv
  figure("imiv-14", in_controller)
  figure("imiv-15", in_module)
  figure("imiv-16", fences["nvm-bmt"] / fences.imiv)

  local function order(mean, ...)
    return papers.rising("%.2f", papers.items({ ... }, function(platform) return mean[platform] end))
  end
  trend {
    claim = "Figure 8a: the order by run time over `nvm-plain`'s", published = "As in the criterion",
    verdict = order(aware, "imiv", "nvm-sbmf", "nvm-promt", "nvm-triad", "nvm-plp", "nvm-bmt"), cause = ONE_HASH_UNIT,
  }
  trend {
    claim = "Figure 8b: the order of the NVM-agnostic programs", published = "As in the criterion",
    verdict = order(agnostic, "imiv", "nvm-plp", "nvm-sbmf", "nvm-promt", "nvm-triad", "nvm-bmt"),
    cause = ONE_HASH_UNIT,
  }
  trend {
    claim = "On the NVM-agnostic programs, ProMT is ahead of iMIV without its pipeline", published = "Ahead",
    verdict = order(agnostic, "nvm-promt", "imiv-serial"),
  }
  trend {
    claim = "Pipelining the tree's updates gains more in the module than in the controller",
    published = "controller 1.12, module 1.31",
    verdict = papers.rising("%.2f", { { "controller", in_controller }, { "module", in_module } }),
  }
  trend {
    claim = "The speed-up over `nvm-bmt` is less with flush and fence", published = "fences 1.26, strict 1.97",
    verdict = papers.rising("%.2f",
      { { "fences", fences["nvm-bmt"] / fences.imiv }, { "strict", aware["nvm-bmt"] / aware.imiv } }),
  }
end

local function report_all(profile, strict, fenced)
  local function titled(title) return ("iMIV's %s (%s profile)"):format(title, profile) end
  local paper_aware = published(3.05, 2.76, 2.60, 2.46, 2.14, 2.03)
  local paper_agnostic = published(22.1, 12.6, 17.4, 13.5, 12.7)
  local paper_strict_link, paper_fenced_link = published(5, 5, 2.34, 2.9), published(5.1, 5.1, 2.48, 3.1, 1.48)
  paper_aware.imiv, paper_agnostic.imiv = 1.55, 3.56

  local aware = run_times(titled("Figures 4 and 8a, NVM-aware"), strict, "aware",
    { mean = paper_aware, over_imiv = published(2, 1.78, 1.68, 1.59, 1.38, 1.31) })
  local agnostic = run_times(titled("Figure 8b, NVM-agnostic"), strict, "agnostic",
    { mean = paper_agnostic, over_imiv = published(6.2, 3.55, 4.9, 3.8, 3.57) })
  local fences = run_times(titled("Figure 8c, flush and fence"), fenced, "aware", { over_imiv = published(1.26) })
  local strict_link, tree_share =
    traffic(titled("Figures 5 and 9: link blocks"), strict, "nvm.link.", paper_strict_link)
  local fenced_link = traffic(titled("link blocks with fences"), fenced, "nvm.link.", paper_fenced_link)
  for _, each in ipairs { { "strict persistency", strict }, { "fences", fenced } } do
    traffic(titled("media blocks with " .. each[1]), each[2], "nvdimm.media.")
    intensity(titled("Table V, on nvm-plain with " .. each[1]), each[2]["nvm-plain"])
  end

  -- The paper's figures are of its own model of the module.
  if profile ~= "paper" then return end
  report_run_times(strict, aware, agnostic, fences)
  figure("imiv-17", strict_link("nvm-bmt"))
  figure("imiv-18", strict_link("nvm-triad"))
  figure("imiv-19", fenced_link("nvm-sbmf"))
  figure("imiv-20", tree_share)
  figure("imiv-27", strict_link("nvm-promt"))
end

local PERSISTENCY = { "strict", "flush-and-fence" }

return function(profile)
  scenario {
    name = "ten programs, " .. profile .. " profile",
    platforms = study.PLATFORMS,
    set = { ["nvdimm.profile"] = profile },
    sweep = { ["host.persistency"] = PERSISTENCY },
    run = function()
      study.run(sim.parameter("host.persistency") == "strict" and { "aware", "agnostic" } or { "aware" }, STATISTICS)
    end,
    compare = function(runs)
      local points = papers.points(runs, PERSISTENCY)
      report_all(profile, points.strict, points["flush-and-fence"])
    end,
  }
end
