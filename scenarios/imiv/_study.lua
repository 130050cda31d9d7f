-- What the reproductions of the paper's figures share: their platforms, and how the ten workloads are measured.

local _, path = ...
local folder = path:match("^(.-)[^/]*$")
local papers = dofile(folder .. "../common/_papers.lua")
local workloads = dofile(folder .. "_workloads.lua")

local study = { papers = papers, workloads = workloads, twins = papers.as_published "imiv" }

-- The machine and the structures always have their full size. A smaller study is only shorter.
local DIVISOR = papers.divisor(16, 1)
study.STORES, study.IS_SHORTENED = (16 << 10) // DIVISOR, DIVISOR > 1
-- In the NVM-agnostic form a third of all accesses are writes, so it is measured over far fewer.
local AGNOSTIC_ACCESSES = (64 << 10) // DIVISOR

study.MACHINE = "The paper's machine (Table III)"
study.structure = papers.structure("iMIV", study.MACHINE)
local SCALE = ("%s. Ten programs on PMDK under Linux, at Table V's rates, with %d items and %d stores each. Means are "
  .. "geometric."):format(study.MACHINE, workloads.ITEMS, study.STORES)
study.figure, study.trend = papers.figures(SCALE), papers.trends("iMIV", SCALE)

study.PLATFORMS = {
  "nvm-plain", "nvm-smac", "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf", "imiv-serial", "imiv",
}

-- Declares a scenario that is set up for the guest, with strict persistency unless it sweeps or sets that.
function study.scenario(spec)
  spec.set = workloads.settings(spec.set or {})
  if not (spec.sweep and spec.sweep["host.persistency"]) then
    spec.set["host.persistency"] = spec.set["host.persistency"] or "strict"
  end
  spec.fast_forward = true
  scenario(spec)
end

-- Boots, and runs each workload in each form, "aware" or "agnostic". Records the time and the `statistics` of each.
function study.run(forms, statistics)
  workloads.start()
  for _, form in ipairs(forms) do
    for _, workload in ipairs(workloads.ALL) do
      workloads.run(workload, form, form == "aware" and study.STORES or AGNOSTIC_ACCESSES * workload.stores / 1000)
      for _, name in ipairs { "sim.time_ns", table.unpack(statistics or {}) } do
        sim.metric(("%s %s %s"):format(form, workload.name, name), sim.stat(name), { listed = false })
      end
    end
  end
end

-- An experiment on the cause of an error, on these platforms as published. It takes a scenario's fields, and `forms`
-- and `statistics` as for `run`. Returns a table that has its `runs` once they have been compared, so declare it before
-- the scenario that quotes it.
function study.experiment(spec)
  local outcome, forms, statistics = {}, spec.forms or { "aware" }, spec.statistics
  spec.forms, spec.statistics, spec.platforms = nil, nil, study.twins.published(spec.platforms)
  function spec.run() study.run(forms, statistics) end
  function spec.compare(runs) outcome.runs = runs end
  study.scenario(spec)
  return outcome
end

-- With these caches the structures no longer fit, and their loads reach the controller.
function study.small_caches() return { ["host.cache.l2.size"] = "64KiB", ["host.cache.l3.size"] = "128KiB" } end

function study.recorded(run, form, workload, name)
  return run.metrics[("%s %s %s"):format(form, workload, name or "sim.time_ns")]
end

-- The geometric mean of `value(name)` over the workloads.
function study.mean(value)
  local sum = 0
  for _, workload in ipairs(workloads.ALL) do sum = sum + math.log(value(workload.name)) end
  return math.exp(sum / #workloads.ALL)
end

-- How many times as long one run took as another, in the mean.
function study.ratio(run, base, form)
  return study.mean(function(workload)
    return study.recorded(run, form or "aware", workload) / study.recorded(base, form or "aware", workload)
  end)
end

-- A point's runs by the sound platforms' names. `name` gives the platform to take for each; by default it is that as
-- published.
function study.view(runs, name)
  name = name or study.twins.name
  return setmetatable({}, { __index = function(_, platform) return runs[name(platform)] end })
end

return study
