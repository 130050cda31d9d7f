-- Section VII-F: imiv's run time, NVM-aware with strict persistency, as one thing at a time is changed.

local study = require "_study"

-- The first of `values` is the base. `claim` is given the run times relative to that.
local function vary(title, values, settings_for, paper, claim)
  local base, relative = nil, {}
  for index, value in ipairs(values) do
    local set = settings_for(value)
    set["host.persistency"] = "strict"
    scenario {
      name = ("%s: %s"):format(title, value),
      platforms = { "imiv" },
      set = set,
      run = function() study.run { "aware" } end,
      compare = function(runs)
        base = index == 1 and runs.imiv or base
        relative[value] = base and study.ratio(runs.imiv, base)
        if index < #values then return end
        local row = study.table(title .. ": run time, relative to the first", values)
        row("mean", relative)
        row("  the paper", paper)
        print()
        claim(relative)
      end,
    }
  end
end

vary("hash latency", { "40ns", "60ns", "80ns" },
  function(latency) return { ["nvm.hash.latency"] = latency } end,
  { ["40ns"] = 1, ["60ns"] = 1.08, ["80ns"] = 1.16 },
  function(relative) assert(1 < relative["60ns"] and relative["60ns"] < relative["80ns"]) end)

vary("media latency", { "100/300ns", "200/600ns", "300/900ns" },
  function(times)
    local read, write = times:match("(%d+)/(.*)")
    return { ["nvdimm.media.read_time"] = read .. "ns", ["nvdimm.media.write_time"] = write }
  end,
  { ["100/300ns"] = 1, ["300/900ns"] = 1.2 },
  function(relative) assert(1 < relative["300/900ns"] and relative["300/900ns"] < 3, "the buffers hide nothing") end)

vary("WPQ entries", { "16", "32", "128" },
  function(entries) return { ["nvm.wpq.entries"] = entries } end,
  { ["16"] = 1, ["128"] = 0.96 },
  function(relative) expect.near(relative["128"], 1, 0.15) end)

vary("metadata caches", { "128KiB", "32KiB", "8KiB" },
  function(size)
    return { ["nvm.counter_cache.size"] = size, ["nvm.mac_cache.size"] = size, ["nvm.tree.cache_size"] = size }
  end,
  { ["128KiB"] = 1, ["8KiB"] = 1.04 },
  function(relative) expect.near(relative["8KiB"], 1, 0.15) end)
