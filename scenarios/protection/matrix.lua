-- Every attack on every platform. Each verdict is found by running the attack, and must be that of docs/protection.md.

tags { "paper", "smoke", "nightly" }

local attacks_on, page, victims = require "_attacks", require "_page", require "_victims"

local TABLES = {
  { heading = "Blocks on a drive", victim = victims.blocks },
  { heading = "Persistent memory", victim = victims.memory },
  { heading = "A file", victim = victims.files },
  { heading = "A persistent memory object", victim = victims.objects },
}

-- Only numbers get from a run to `compare`.
local VERDICTS, CODES = { "hidden", "detected", "succeeded", "succeeded*" }, {}
for code, verdict in ipairs(VERDICTS) do CODES[verdict] = code end

local found, rows_to_come, covered = {}, 0, {}

local function tabulate()
  for _, each in ipairs(TABLES) do
    local add = report.table { title = each.heading, columns = page[each.heading].platforms }
    for _, row in ipairs(page[each.heading].rows) do
      add(row.attack, function(platform) return VERDICTS[found[row][platform].metrics.verdict] end)
    end
  end
  print("\n  * The owner is given noise, and not what the attacker chose.\n")
end

local function declare(heading, victim, row, attack)
  local platforms = page[heading].platforms
  assert(row.verdicts[platforms[1]] == "succeeded", "the first platform is the control, on which all must succeed")
  rows_to_come = rows_to_come + 1
  scenario {
    name = heading .. ": " .. row.attack,
    platforms = platforms,
    set = victim.set,
    run = function(platform)
      if not row.verdicts[platform] then sim.skip("the table has no column for it") end
      victim.create()
      local verdict = attack(victim)
      sim.metric("verdict", CODES[verdict], { listed = false })
      expect.equal(verdict, row.verdicts[platform], "the verdict")
    end,
    compare = function(runs)
      found[row], rows_to_come = runs, rows_to_come - 1
      if rows_to_come == 0 then tabulate() end
    end,
  }
end

scenario {
  name = "the platform is in the matrix",
  run = function(platform) assert(covered[platform], "give it a column in docs/protection.md") end,
}

for _, each in ipairs(TABLES) do
  local stated, unused = assert(page[each.heading], each.heading), attacks_on(each.victim)
  for _, platform in ipairs(stated.platforms) do covered[platform] = true end
  for _, row in ipairs(stated.rows) do
    declare(each.heading, each.victim, row, assert(unused[row.attack], "there is no attack named " .. row.attack))
    unused[row.attack] = nil
  end
  local missing = next(unused)
  assert(not missing, ("the table under '%s' needs a row for '%s'"):format(each.heading, missing))
end
