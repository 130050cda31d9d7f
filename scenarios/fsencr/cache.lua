-- Figure 15, the size of the metadata cache; and the same room divided by kind.

local study = require "_study"

local WORKLOADS = { study.named("fillrandom-L"), study.named("hashmap"), study.named("dax-2 loads") }
local USUAL = study.METADATA_CACHE

local configurations = {}
for _, quarters in ipairs(study.REGRESSION and { 2, 32 } or { 1, 2, 4, 8, 16 }) do
  table.insert(configurations, { name = 128 * quarters .. " KiB", set = study.settings(USUAL * quarters // 4) })
end

-- Half for tree nodes. The baseline has no file counters, and has their quarter for its own.
local function divided(counters, file_counters)
  local set = study.settings(0)
  set["nvm.tree.cache_size"], set["nvm.counter_cache.size"] = USUAL // 2, counters
  set["nvm.files.counter_cache.size"] = file_counters
  return set
end
table.insert(configurations, {
  name = "512, divided", ["dax-memcrypt"] = divided(USUAL // 2), fsencr = divided(USUAL // 4, USUAL // 4),
})

local names, results, missing = {}, {}, 2 * #configurations

local function report()
  local function slowdown(name, workload)
    return 100 * (study.ratio(results[name].fsencr, results[name]["dax-memcrypt"], workload) - 1)
  end
  local row = study.table("Figure 15: fsencr's slowdown over dax-memcrypt (%), by the cache before scaling", names)
  for _, workload in ipairs(WORKLOADS) do row(workload.name, function(name) return slowdown(name, workload) end) end
  print()
  local least, most = results[names[1]].fsencr, results[names[#names - 1]].fsencr
  local function reads(workload) return study.ratio(most, least, workload, study.READS) end
  assert(study.mean(WORKLOADS, reads) < 1, "a larger cache spares no read")
end

for index, configuration in ipairs(configurations) do
  names[index], results[configuration.name] = configuration.name, {}
  for _, platform in ipairs { "dax-memcrypt", "fsencr" } do
    scenario {
      name = ("Figure 15: %s, on %s"):format(configuration.name, platform),
      platforms = { platform },
      set = configuration.set or configuration[platform],
      run = function() study.run(WORKLOADS) end,
      compare = function(runs)
        results[configuration.name][platform], missing = runs[platform], missing - 1
        if missing == 0 then report() end
      end,
    }
  end
end
