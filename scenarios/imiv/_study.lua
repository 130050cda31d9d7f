-- What the reproductions of the paper's figures share: its ten workloads, and how they are measured.

local _, path = ...
local papers = dofile(path:match("^(.-)[^/]*$") .. "../common/_papers.lua")

-- The machine always has the paper's size. The paper gives none for its workloads.
local study = { papers = papers }
study.ITEMS, study.OPERATIONS = table.unpack(papers.REGRESSION and { 100, 30 } or { 5000, 1000 })

study.MACHINE = "The paper's machine (Table III)"
study.structure = papers.structure("iMIV", study.MACHINE)
local SCALE = ("%s. Ten programs of ours, with %d items and %d operations each, stand in for its workloads. Means are "
  .. "geometric."):format(study.MACHINE, study.ITEMS, study.OPERATIONS)
study.figure, study.trend = papers.figures(SCALE), papers.trends("iMIV", SCALE)

study.WORKLOADS = { "arrswp", "queue", "bst", "btree", "ctree", "hmap", "redis-like", "rbtree", "randrw", "seqrw" }
study.PLATFORMS = {
  "nvm-plain", "nvm-smac", "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf", "imiv-serial", "imiv",
}

-- Runs each workload in each form ("aware" or "agnostic") on one pool, and records `statistics` and the time, as
-- "FORM WORKLOAD STATISTIC". Each run starts from a boot, since a pool in 512 GiB would not lie in the caches.
function study.run(forms, statistics)
  for _, workload in ipairs(study.WORKLOADS) do
    host.exec(workload, "create", study.ITEMS)
    for _, form in ipairs(forms) do
      local agnostic = form == "agnostic" and { form } or {}
      power.cycle()
      host.exec(workload, "run", 0, table.unpack(agnostic)) -- Fetches its code.
      sim.measure()
      host.exec(workload, "run", study.OPERATIONS, table.unpack(agnostic))
      local function record(name)
        sim.metric(("%s %s %s"):format(form, workload, name), sim.stat(name), { listed = false })
      end
      record("sim.time_ns")
      sim.wait("100us") -- For the queues to drain.
      for _, name in ipairs(statistics or {}) do record(name) end
    end
    expect.equal(tonumber(host.exec(workload, "check")), #forms * study.OPERATIONS, workload)
  end
end

function study.recorded(run, form, workload, name)
  return run.metrics[("%s %s %s"):format(form, workload, name or "sim.time_ns")]
end

-- The geometric mean of `value(workload)`.
function study.mean(value)
  local sum = 0
  for _, workload in ipairs(study.WORKLOADS) do sum = sum + math.log(value(workload)) end
  return math.exp(sum / #study.WORKLOADS)
end

-- How many times as long one run took as another, in the mean.
function study.ratio(run, base, form)
  return study.mean(function(workload)
    return study.recorded(run, form or "aware", workload) / study.recorded(base, form or "aware", workload)
  end)
end

return study
