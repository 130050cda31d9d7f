-- Whether FESSD still pays on a drive of today: the public traces on the three TLC drives, new and aged.

local TRACES = require "_public"

local PLATFORMS = { "tlc-plain", "tlc-encrypted", "tlc-fessd" }
local VARIANTS = {
  { name = "new" },
  { name = "aged", is_aged = true },
  { name = "aged, no SLC cache", is_aged = true, set = { ["ssd.ftl.slc_cache"] = 0 } },
  { name = "new, the paper's cipher", set = { ["ssd.aes.latency"] = "1720ns", ["ssd.aes.interval"] = "0ns" } },
}

local found, pending = {}, #TRACES * #VARIANTS

local function conclude()
  local columns = {}
  for index, variant in ipairs(VARIANTS) do columns[index] = variant.name end
  local function tabulate(title, unit, value)
    local row, sums = report.table { title = title, columns = columns, unit = unit }, {}
    for _, trace in ipairs(TRACES) do
      row(trace.file, function(column)
        local function mean(platform) return found[trace.file .. column][platform].metrics["io.mean_ns"] end
        sums[column] = (sums[column] or 0) + value(mean)
        return value(mean)
      end)
    end
    row("mean", function(column) return sums[column] / #TRACES end)
  end
  tabulate("Response time on tlc-encrypted", "us", function(mean) return mean "tlc-encrypted" / 1000 end)
  tabulate("FESSD's gain over tlc-encrypted", "%", function(mean)
    return 100 * (1 - mean "tlc-fessd" / mean "tlc-encrypted")
  end)
  tabulate("FESSD's overhead over tlc-plain", "%", function(mean)
    return 100 * (mean "tlc-fessd" / mean "tlc-plain" - 1)
  end)
end

for _, trace in ipairs(TRACES) do
  for _, variant in ipairs(VARIANTS) do
    local set = { ["ssd.capacity"] = "512GiB" }
    for name, value in pairs(variant.set or {}) do set[name] = value end
    scenario {
      name = ("the public trace %s on a TLC drive: %s"):format(trace.file, variant.name),
      platforms = PLATFORMS,
      set = set,
      run = function()
        if not TRACES.FOLDER then sim.skip "it needs the public traces, whose folder COFFER_BLOCK_TRACES names" end
        if variant.is_aged then host.precondition "steady" end
        host.replay(TRACES.FOLDER .. "/" .. trace.file, { format = trace.format, unit = trace.unit })
      end,
      compare = function(runs)
        found[trace.file .. variant.name], pending = runs, pending - 1
        if pending == 0 then conclude() end
      end,
    }
  end
end
