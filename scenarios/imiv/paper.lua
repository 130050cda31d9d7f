-- Run time and traffic as the paper models the module: the link is narrow, and the media keep up with anything.

tags { "paper" }

local study = require "_study"
local tables = require "_tables"
local causes = require "_causes"

local papers, twins, trend = study.papers, study.twins, study.trend

-- Each of these returns what works a figure out from runs that are `strict` and `fenced`.

local function ratio(platform, base, form, persistency)
  return function(runs)
    local point = runs[persistency or "strict"]
    return study.ratio(point[platform], point[base], form)
  end
end

local function overhead(platform) return function(runs) return 100 * (ratio(platform, "nvm-plain")(runs) - 1) end end

local function on_redis(runs)
  local function time(platform) return study.recorded(runs.strict[platform], "aware", "redis") end
  return time "nvm-bmt" / time "imiv"
end

local function link_blocks(platform, persistency)
  return function(runs)
    local point = runs[persistency or "strict"]
    return tables.blocks(point[platform], "nvm.link.") / tables.blocks(point.imiv, "nvm.link.")
  end
end

local function tree_share(runs)
  local run = runs.strict["nvm-bmt"]
  return 100 * tables.blocks(run, "nvm.link.", { "tree" }) / tables.blocks(run, "nvm.link.")
end

-- By their numbers.
local FIGURES = {
  overhead "nvm-bmt", overhead "imiv", ratio("nvm-bmt", "imiv"), on_redis, ratio("nvm-bmt", "imiv", "agnostic"),
  ratio("nvm-plp", "imiv"), ratio("nvm-triad", "imiv"), ratio("nvm-promt", "imiv"), ratio("nvm-sbmf", "imiv"),
  ratio("nvm-plp", "imiv", "agnostic"), ratio("nvm-triad", "imiv", "agnostic"), ratio("nvm-promt", "imiv", "agnostic"),
  ratio("nvm-sbmf", "imiv", "agnostic"), ratio("nvm-bmt", "nvm-plp"), ratio("imiv-serial", "imiv"),
  ratio("nvm-bmt", "imiv", "aware", "fenced"), link_blocks "nvm-bmt", link_blocks "nvm-triad",
  link_blocks("nvm-sbmf", "fenced"), tree_share, [27] = link_blocks "nvm-promt",
}

local function report_trends(runs)
  local function order(form, ...)
    local function time(platform) return ratio(platform, "nvm-plain", form)(runs) end
    return papers.rising("%.2f", papers.items({ ... }, time))
  end
  local function rising(...)
    local items = {}
    for index, item in ipairs { ... } do items[index] = { item[1], FIGURES[item[2]](runs) } end
    return papers.rising("%.2f", items)
  end
  local overlap = "A write is hashed while the one before is sent, so Triad, ProMT and SBMF gain only by the hashes "
    .. "that they save. The table of the rivals has them in series too."
  trend {
    claim = "Figure 8a: the order by run time over `nvm-plain`'s", published = "As in the criterion", cause = overlap,
    verdict = order("aware", "imiv", "nvm-sbmf", "nvm-promt", "nvm-triad", "nvm-plp", "nvm-bmt"),
  }
  trend {
    claim = "Figure 8b: the order of the NVM-agnostic programs", published = "As in the criterion", cause = overlap,
    verdict = order("agnostic", "imiv", "nvm-plp", "nvm-sbmf", "nvm-promt", "nvm-triad", "nvm-bmt"),
  }
  trend {
    claim = "On the NVM-agnostic programs, ProMT is ahead of iMIV without its pipeline", published = "Ahead",
    verdict = order("agnostic", "nvm-promt", "imiv-serial"),
  }
  trend {
    claim = "Pipelining the tree's updates gains more in the module than in the controller",
    published = "controller 1.12, module 1.31", verdict = rising({ "controller", 14 }, { "module", 15 }),
  }
  trend {
    claim = "The speed-up over `nvm-bmt` is less with flush and fence", published = "fences 1.26, strict 1.97",
    verdict = rising({ "fences", 16 }, { "strict", 3 }),
  }
end

local function expect_no_gain(runs)
  for _, point in pairs(runs) do
    for _, platform in ipairs { table.unpack(study.PLATFORMS, 2) } do
      assert(study.ratio(point[platform], point["nvm-plain"]) > 1, platform .. " is faster than no protection")
    end
  end
end

tables.scenario("paper", twins.platforms(study.PLATFORMS), function(runs_of)
  local runs, sound = runs_of(twins.name), runs_of(twins.sound)
  tables.report(function(title) return ("iMIV's %s, as published"):format(title) end, runs, sound)
  local notes = causes.explain(FIGURES, runs)
  for number, figure in pairs(FIGURES) do
    study.figure(("imiv-%02d"):format(number), { ours = figure(runs), sound = figure(sound) }, notes[number])
  end
  report_trends(runs)
  expect_no_gain(runs)
  expect_no_gain(sound)
end)
