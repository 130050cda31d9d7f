-- Figures 4, 5, 8 and 9 of the paper under one profile. The published values are those that its text states, or that
-- follow from the speed-ups that it states. Means are geometric.

local study = require "_study"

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

local function run_times(title, runs, form, paper)
  local row = study.table(title .. ": run time, relative to nvm-plain", study.PLATFORMS)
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
  if paper.mean then row("  the paper", paper.mean) end
  row("mean, relative to imiv", function(platform) return mean[platform] / mean.imiv end)
  row("  the paper", paper.over_imiv)

  assert(mean["nvm-plain"] < mean["nvm-smac"] and mean["nvm-smac"] < mean["nvm-bmt"], "protection costs nothing")
  assert(mean.imiv < mean["nvm-bmt"] and mean.imiv < mean["nvm-triad"], "the tree costs as much in the module")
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

local function traffic(title, runs, place, paper)
  local row = study.table(title .. ", relative to nvm-plain", study.PLATFORMS)
  local function all(platform) return blocks(runs[platform], place, CONTENTS) end
  local function tree_share(platform) return 100 * blocks(runs[platform], place, { "tree" }) / all(platform) end
  for _, content in ipairs(CONTENTS) do
    row(content, function(platform) return blocks(runs[platform], place, { content }) / all("nvm-plain") end)
  end
  row("in all", function(platform) return all(platform) / all("nvm-plain") end)
  if not paper then return assert(tree_share("imiv") > 0, "no node reaches the media") end
  row("in all, relative to imiv", function(platform) return all(platform) / all("imiv") end)
  row("  the paper", paper)
  row("the tree's share (%)", tree_share)
  row("  the paper, at most", { ["nvm-bmt"] = 71 })
  assert(tree_share("imiv") == 0 and all("imiv") < all("nvm-sbmf") and all("nvm-triad") < all("nvm-bmt"))
end

local function intensity(run)
  local row = study.table("Table V, on nvm-plain", { "reads/write", "the paper", "writes/1000", "(paper)" })
  for _, workload in ipairs(study.WORKLOADS) do
    local function count(name) return study.recorded(run, "aware", workload, name) end
    row(workload, {
      ["reads/write"] = count("nvm.reads") / count("nvm.writes"), ["the paper"] = TABLE_V[workload][1],
      ["writes/1000"] = 1000 * count("nvm.writes") / count("host.cache.accesses"), ["(paper)"] = TABLE_V[workload][2],
    })
  end
end

return function(profile)
  scenario {
    name = "strict persistency, " .. profile .. " profile",
    platforms = study.PLATFORMS,
    set = { ["nvdimm.profile"] = profile, ["host.persistency"] = "strict" },
    run = function() study.run({ "aware", "agnostic" }, STATISTICS) end,
    compare = function(runs)
      local mean = published(3.05, 2.76, 2.60, 2.46, 2.14, 2.03)
      local agnostic = published(22.1, 12.6, 17.4, 13.5, 12.7)
      mean.imiv, agnostic.imiv = 1.55, 3.56
      run_times("Figures 4 and 8a, NVM-aware", runs, "aware",
        { mean = mean, over_imiv = published(2, 1.78, 1.68, 1.59, 1.38, 1.31) })
      run_times("Figure 8b, NVM-agnostic", runs, "agnostic",
        { mean = agnostic, over_imiv = published(6.2, 3.55, 4.9, 3.8, 3.57) })
      traffic("Figures 5 and 9: blocks on the link", runs, "nvm.link.", published(5, 5, 2.34, 2.9))
      traffic("Blocks at the media", runs, "nvdimm.media.")
      intensity(runs["nvm-plain"])
      print()
    end,
  }

  scenario {
    name = "flush and fence, " .. profile .. " profile",
    platforms = study.PLATFORMS,
    set = { ["nvdimm.profile"] = profile },
    run = function() study.run({ "aware" }, STATISTICS) end,
    compare = function(runs)
      run_times("Figure 8c, NVM-aware", runs, "aware", { over_imiv = published(1.26) })
      traffic("Blocks on the link", runs, "nvm.link.", published(5.1, 5.1, 2.48, 3.1, 1.48))
      traffic("Blocks at the media", runs, "nvdimm.media.")
      intensity(runs["nvm-plain"])
      print()
    end,
  }
end
