-- What the studies of the five papers share: their size, and how a published claim is judged.

local papers = {}

-- Without COFFER_PAPER_SIZE the studies are small regressions. With `results` each has the size of docs/results.md.
local size = os.getenv("COFFER_PAPER_SIZE")
papers.REGRESSION = size == nil

-- By how much a study divides the paper's sizes: its own choice for those two cases, or the share that was asked for.
function papers.divisor(regression, results)
  if papers.REGRESSION then return regression end
  local divisor = size == "results" and results or size == "1" and 1 or tonumber(size:match("^1/([1-9]%d*)$"))
  assert(divisor and 128 % divisor == 0,
    ("COFFER_PAPER_SIZE is '%s'; give results, 1, or one of 1/2, 1/4 and so on to 1/128"):format(size))
  return divisor
end

-- Returns what reports a claim of one paper at one scale. It takes `claim`, `published` and one of the verdicts below.
-- `cause` is given only if the claim is not reproduced, and `note` only if it is. `exact` is for `exactly`, where the
-- value that follows from the paper's design is not the one that it states.
function papers.claims(paper, scale)
  return function(fields)
    local verdict = fields.verdict
    local reproduced, tolerance = verdict.reproduced, verdict.tolerance
    if not tolerance then
      reproduced = verdict.ours == (fields.exact or fields.published)
      tolerance = fields.exact and "Exactly " .. fields.exact or "Exact"
    end
    local cause = fields.cause or "The cause has not been traced."
    if reproduced then cause = fields.note end
    report.claim {
      paper = paper, scale = scale, claim = fields.claim, published = fields.published,
      ours = verdict.ours, tolerance = tolerance, reproduced = reproduced, cause = cause,
    }
  end
end

-- The values, in `format`, must read just as what was published.
function papers.exactly(format, ...) return { ours = format:format(...) } end

-- Either bound may be nil.
function papers.between(format, value, low, high)
  local bound = format:gsub("%%%+?%.%df", "%%g")
  return {
    ours = format:format(value), reproduced = (low or -math.huge) <= value and value <= (high or math.huge),
    tolerance = not low and "Under " .. bound:format(high) or not high and "Over " .. bound:format(low)
      or bound:format(low) .. " to " .. bound:format(high),
  }
end

function papers.near(format, value, expected, percent)
  return {
    ours = format:format(value), reproduced = math.abs(value / expected - 1) <= percent / 100,
    tolerance = ("Within %g%%"):format(percent),
  }
end

-- For percentages.
function papers.within_points(format, value, expected, points)
  return {
    ours = format:format(value), reproduced = math.abs(value - expected) <= points,
    tolerance = ("Within %g points"):format(points),
  }
end

-- Each item is { label, value }, and each value must be above the one before.
function papers.rising(format, items)
  local labels, ours, reproduced = {}, {}, true
  for index, item in ipairs(items) do
    labels[index], ours[index] = item[1], item[1] .. " " .. format:format(item[2])
    reproduced = reproduced and (index == 1 or items[index - 1][2] < item[2])
  end
  return { ours = table.concat(ours, ", "), tolerance = table.concat(labels, " < "), reproduced = reproduced }
end

-- Items for `rising`.
function papers.items(labels, value)
  local items = {}
  for index, label in ipairs(labels) do items[index] = { label, value(label) } end
  return items
end

-- Several verdicts, which must all hold. None may be `exactly`.
function papers.all(...)
  local ours, tolerances, reproduced = {}, {}, true
  for index, verdict in ipairs { ... } do
    ours[index], reproduced = verdict.ours, reproduced and verdict.reproduced
    if verdict.tolerance ~= tolerances[#tolerances] then table.insert(tolerances, verdict.tolerance) end
  end
  return { ours = table.concat(ours, "; "), tolerance = table.concat(tolerances, "; "), reproduced = reproduced }
end

-- Adds what the paper has for the row above. A chart marks it on that row's bars or points.
function papers.published(row, cells) row("  the paper", cells, { plotted = false }) end

-- The runs of a sweep, by label and then by platform. `labels` has one for each point, in order.
function papers.points(runs, labels)
  local points = {}
  for _, run in ipairs(runs) do
    if #points == 0 or points[#points][run.platform] then table.insert(points, {}) end
    points[#points][run.platform] = run
  end
  local by_label = {}
  for index, label in ipairs(labels) do by_label[label] = points[index] end
  return by_label
end

-- What a platform has on chips at each of `points`, and what that bought in the last measured phase of its runs.
function papers.tabulate_caches(title, labels, points, platform, unprotected, caches)
  local row = report.table { title = ("%s: the caches of %s"):format(title, platform), columns = labels }
  local function statistic(name, unit)
    return function(label) return points[label][platform].metrics[name] / (unit or 1) end
  end
  row("on chip (KiB)", statistic("protection.on_chip_bytes", 1024))
  row("time over " .. unprotected, function(label)
    return statistic("sim.time_ns")(label) / points[label][unprotected].metrics["sim.time_ns"]
  end)
  for _, cache in ipairs(caches) do
    local name = cache:match("%.(.*)_cache$")
    row(name .. " hits", statistic(cache .. ".hits"))
    row(name .. " misses", statistic(cache .. ".misses"))
    row(name .. " stall (us)", statistic(cache .. ".stall_ns", 1000))
  end
end

return papers
