-- Figures 4, 5, 8 and 9 of the paper under one profile. The published values are those that its text states, or that
-- follow from the speed-ups that it states. Means are geometric.

local study = require "_study"

local papers, claim = study.papers, study.claim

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

-- The paper's order has imiv first and nvm-bmt last. Those between them are close, and may swap.
local function ends_of_order(mean)
  local between = { "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf" }
  table.sort(between, function(one, other) return mean[one] < mean[other] end)
  local order = table.move(between, 1, #between, 2, { "imiv" })
  table.insert(order, "nvm-bmt")
  local verdict = papers.rising("%.2f", papers.items(order, function(platform) return mean[platform] end))
  verdict.tolerance = "imiv first and nvm-bmt last"
  verdict.reproduced = mean.imiv < mean[between[1]] and mean[between[#between]] < mean["nvm-bmt"]
  return verdict
end

local function judge_run_times(runs, aware, agnostic)
  local function speed_up(mean) return mean["nvm-bmt"] / mean.imiv end
  local function redis(platform) return study.recorded(runs[platform], "aware", "redis-like") end
  claim {
    claim = "Speed-up over `nvm-bmt` with strict persistency", published = "1.97 times: overheads of 205% and 55%",
    verdict = papers.between("%.2f times", speed_up(aware), 1.4, 3),
    note = ("But the overheads are %.0f%% and %.0f%%, as our programs write far more often than Table V's.")
      :format(100 * (aware["nvm-bmt"] - 1), 100 * (aware.imiv - 1)),
    cause = "Our programs write far more often than Table V's.",
  }
  claim {
    claim = "The same for Redis, for which `redis-like` stands in", published = "6.5 times: from 22.1 to 3.4",
    verdict = papers.between("%.2f times", redis("nvm-bmt") / redis("imiv"), 3, 8),
    cause = ("In the paper Redis is slowed far more than the rest. Ours is not: `nvm-bmt` takes %.1f times as long as "
      .. "`nvm-plain`, and %.1f in the mean."):format(redis("nvm-bmt") / redis("nvm-plain"), aware["nvm-bmt"])
      .. " It is not fitted to Table V's rates.",
  }
  claim {
    claim = "The same for the NVM-agnostic programs", published = "6.2 times",
    verdict = papers.between("%.2f times", speed_up(agnostic), 3, 8),
  }
  local middle = "But the order between the ends is not the paper's, and Triad gains next to nothing. With one "
    .. "hash unit, hashing limits whatever does not pipeline it."
  claim {
    claim = "Figure 8a: the order by run time over `nvm-plain`'s", published = "imiv, sbmf, promt, triad, plp, bmt",
    verdict = ends_of_order(aware), note = middle,
  }
  claim {
    claim = "Figure 8b: the same, NVM-agnostic", published = "imiv, plp and sbmf, promt, triad, bmt",
    verdict = ends_of_order(agnostic), note = middle,
  }
  claim {
    claim = "There ProMT is ahead of iMIV without its pipeline", published = "Ahead",
    verdict = papers.rising("%.2f",
      { { "nvm-promt", agnostic["nvm-promt"] }, { "imiv-serial", agnostic["imiv-serial"] } }),
  }
  claim {
    claim = "Pipelining the tree's updates gains more in the module than in the controller",
    published = "controller 1.12, module 1.31",
    verdict = papers.rising("%.2f",
      { { "controller", aware["nvm-bmt"] / aware["nvm-plp"] }, { "module", aware["imiv-serial"] / aware.imiv } }),
  }
end

local function judge_traffic(platform, persistency, over_imiv, paper)
  claim {
    claim = ("Blocks on the link with %s: `%s`'s over `imiv`'s"):format(persistency, platform),
    published = ("%g times"):format(paper[platform]),
    verdict = papers.near("%.2f times", over_imiv(platform), paper[platform], 15),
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

  -- The paper's claims are of its own model of the module.
  if profile ~= "paper" then return end
  judge_run_times(strict, aware, agnostic)
  claim {
    claim = "The speed-up over `nvm-bmt` is less with flush and fence", published = "fences 1.26, strict 1.97",
    verdict = papers.rising("%.2f",
      { { "fences", fences["nvm-bmt"] / fences.imiv }, { "strict", aware["nvm-bmt"] / aware.imiv } }),
  }
  judge_traffic("nvm-bmt", "strict persistency", strict_link, paper_strict_link)
  judge_traffic("nvm-triad", "strict persistency", strict_link, paper_strict_link)
  judge_traffic("nvm-sbmf", "flush and fence", fenced_link, paper_fenced_link)
  claim {
    claim = "The tree's share of `nvm-bmt`'s blocks on the link", published = "Up to 71%",
    verdict = papers.near("%.1f%%", tree_share, 71, 15),
  }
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
