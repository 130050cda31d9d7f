-- The paper's three figures, on six public traces in place of its own four.

local papers, TRACES = require "_papers", require "_public"

local twins = papers.twins
local traces = { FOLDER = TRACES.FOLDER }

local LARGE, SMALL, OVERHEAD = "gain, 1 MiB", "gain, 32 KiB", "overhead, 1 MiB"
local COLUMNS = { LARGE, SMALL, OVERHEAD }
local PAPER = { [LARGE] = 40.87, [SMALL] = 17.28, [OVERHEAD] = 8.9 }

local PUBLISHED = { name = "as published" }
local SOUND = { name = "sound", is_sound = true }
local SLOWED = { name = "100 times as slow", slower = 100 }
local LIGHT = { name = "slowed, and cut to 4 KiB", slower = 100, cuts_to_a_page = true }
local FAST_FLASH = { name = "fast flash", set = { ["ssd.nand.rate"] = "333MHz", ["ssd.nand.multi_plane"] = true } }
local EAGER = { name = "draining at once", set = { ["ssd.buffer.drain_above"] = 0 }, only_small = true }
local PIPELINED = { name = "a pipelined cipher", set = { ["ssd.aes.pipelined"] = true } }
local VARIANTS = { PUBLISHED, SOUND, SLOWED, LIGHT, FAST_FLASH, EAGER, PIPELINED }

local BUFFERS = {
  { size = "32KiB", platforms = { "ssd-encrypted", "fessd" } },
  { size = "1MiB", platforms = { "ssd-plain", "ssd-encrypted", "fessd" } },
}

local figure = papers.figures("The paper's drive (Table 1), new. Six public traces stand in for its four. A gain is of "
  .. "mean response time, over `ssd-encrypted`.")

function traces.report_absence()
  for _, id in ipairs { "fessd-01", "fessd-02", "fessd-03" } do
    figure(id, nil, "It needs the public traces, in the folder that `COFFER_BLOCK_TRACES` names.")
  end
end

local function name_of(trace, variant, size) return ("%s, %s, with %s"):format(trace.file, variant.name, size) end

local function altered(line, trace, variant)
  line = line:gsub(trace.lines.time, function(before, time)
    return before .. (time:find(".", 1, true) and "%.9f" or "%.0f"):format(time * variant.slower)
  end)
  if not variant.cuts_to_a_page then return line end
  return (line:gsub(trace.lines.size, function(before, size) return before .. math.min(tonumber(size), trace.page) end))
end

local function replay(trace, variant)
  local path, options = traces.FOLDER .. "/" .. trace.file, { format = trace.format, unit = trace.unit }
  if not variant.slower then return host.replay(path, options) end
  local copy = os.tmpname()
  local file = assert(io.open(copy, "w"))
  for line in io.lines(path) do file:write(altered(line, trace, variant), "\n") end
  file:close()
  host.replay(copy, options)
  os.remove(copy)
end

local function conclude(found)
  local function metrics(trace, variant, size, platform)
    local runs = found[name_of(trace, variant, size)]
    return runs and runs[variant.is_sound and platform or twins.name(platform)].metrics
  end
  -- In percent, or nil if that variant does not measure it.
  local function value(trace, variant, column)
    local size, other = column == SMALL and "32KiB" or "1MiB", column == OVERHEAD and "ssd-plain" or "ssd-encrypted"
    local own = metrics(trace, variant, size, "fessd")
    return own and (column == OVERHEAD and 100 or -100) *
      (own["io.mean_ns"] / metrics(trace, variant, size, other)["io.mean_ns"] - 1)
  end
  local function mean(variant, column, chosen)
    local sum = 0
    for _, trace in ipairs(chosen or TRACES) do sum = sum + (value(trace, variant, column) or 0 / 0) end
    return sum == sum and sum / #(chosen or TRACES) or nil
  end

  -- A trace overloads the drive if, even with no encryption, it waits ten times as long as when it is slowed.
  local READS, BACKLOG = "reads (%)", "response over that when slowed"
  local facts, overloading, writing, reading = {}, {}, {}, {}
  for _, trace in ipairs(TRACES) do
    local plain = metrics(trace, PUBLISHED, "1MiB", "ssd-plain")
    facts[trace] = {
      [READS] = 100 * plain["io.reads"] / (plain["io.reads"] + plain["io.writes"]),
      [BACKLOG] = plain["io.mean_ns"] / metrics(trace, SLOWED, "1MiB", "ssd-plain")["io.mean_ns"],
    }
    table.insert(facts[trace][BACKLOG] >= 10 and overloading or facts[trace][READS] < 50 and writing or reading, trace)
  end

  local function tabulate(title, columns) return report.table { title = title, columns = columns, unit = "%" } end
  for _, variant in ipairs { PUBLISHED, SLOWED, LIGHT } do
    local row = tabulate("FESSD on public traces, " .. variant.name,
      variant == PUBLISHED and { LARGE, SMALL, OVERHEAD, READS, BACKLOG } or COLUMNS)
    for _, trace in ipairs(TRACES) do
      row(trace.file, function(column) return facts[trace][column] or value(trace, variant, column) end)
    end
  end
  local row = report.table { title = "FESSD's means on public traces", columns = COLUMNS, chart = "bars", unit = "%" }
  for _, variant in ipairs(VARIANTS) do
    row(variant.name, function(column) return mean(variant, column) end)
    if variant == PUBLISHED then papers.published(row, PAPER) end
  end

  local function both(column) return { ours = mean(PUBLISHED, column), sound = mean(SOUND, column) } end
  local function causes(column)
    local function of(chosen, kind)
      return ("%.1f%% for the %d that %s"):format(mean(PUBLISHED, column, chosen) or 0, #chosen, kind)
    end
    return ("Of the traces, it is %s; of the others, %s, and %s. With all slowed 100 times it is %.1f%%; with each "
      .. "request also cut to 4 KiB, %.1f%%; and at the recorded times, with a flash bus of 333 MB/s and commands for "
      .. "several planes, %.1f%%."):format(
      of(overloading, "overload the flash"), of(writing, "mostly write"), of(reading, "mostly read"),
      mean(SLOWED, column), mean(LIGHT, column), mean(FAST_FLASH, column))
  end
  figure("fessd-01", both(LARGE), "Only a write that finds room in the buffer gains. " .. causes(LARGE))
  figure("fessd-02", both(SMALL), ("These traces' writes seldom find room in eight pages: once slowed and cut to "
    .. "4 KiB, those that mostly write gain %.1f%%. %s With a buffer that drains at once it is %.1f%%."):format(
    mean(LIGHT, SMALL, writing) or 0, causes(SMALL), mean(EAGER, SMALL)))
  figure("fessd-03", both(OVERHEAD), "It is that of decrypting reads, which a backlog hides. " .. causes(OVERHEAD))
end

-- A scenario for each trace, so that each has a new drive.
function traces.declare()
  local cases = {}
  for _, trace in ipairs(TRACES) do
    for _, variant in ipairs(VARIANTS) do
      for _, buffer in ipairs(variant.only_small and { BUFFERS[1] } or BUFFERS) do
        table.insert(cases, { trace = trace, variant = variant, buffer = buffer })
      end
    end
  end
  local record = papers.collect(#cases, conclude)
  for _, case in ipairs(cases) do
    local name = name_of(case.trace, case.variant, case.buffer.size)
    scenario {
      name = "the public trace " .. name,
      platforms = case.variant.is_sound and case.buffer.platforms or twins.published(case.buffer.platforms),
      set = papers.drive({ ["ssd.buffer.size"] = case.buffer.size }, case.variant.set),
      run = function() replay(case.trace, case.variant) end,
      compare = function(runs) record(name, runs) end,
    }
  end
end

return traces
