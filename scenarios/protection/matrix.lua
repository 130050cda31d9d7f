-- Every attack on every platform. Each verdict is found by running the attack, and must be that of docs/protection.md.
-- A platform that has no column there is held to that of a platform with the same defences, if there is one.

tags { "paper", "smoke", "nightly" }

local attacks_on, page, victims = require "_attacks", require "_page", require "_victims"

-- Each table is for the platforms that have `needs`. `defences` are the capabilities that decide its verdicts.
local TABLES = {
  {
    heading = "Blocks on a drive", victim = victims.blocks, needs = "drive",
    defences = { "drive-encryption", "block-encryption", "block-integrity", "block-replay-protection" },
  },
  {
    heading = "Persistent memory", victim = victims.memory, needs = "raw-pmem",
    defences = { "pmem-encryption", "pmem-integrity", "pmem-replay-protection" },
  },
  {
    heading = "A file", victim = victims.files, needs = "files",
    defences = { "file-encryption", "file-engine", "pmem-encryption", "pmem-integrity", "pmem-replay-protection" },
  },
  {
    heading = "A persistent memory object", victim = victims.objects, needs = "objects",
    defences = {
      "object-encryption", "object-integrity", "object-shadow-only", "pmem-encryption", "pmem-integrity",
      "pmem-replay-protection",
    },
  },
}

-- Only numbers get from a run to `compare`.
local VERDICTS, CODES = { "hidden", "detected", "succeeded", "succeeded*" }, {}
for code, verdict in ipairs(VERDICTS) do CODES[verdict] = code end

local found, rows_to_come = {}, 0

local function tabulate()
  for _, each in ipairs(TABLES) do
    local rows, columns, is_column = page[each.heading].rows, {}, {}
    for _, run in ipairs(found[rows[1]]) do
      if not is_column[run.platform] then table.insert(columns, run.platform) end
      is_column[run.platform] = true
    end
    local add = report.table { title = each.heading, columns = columns }
    for _, row in ipairs(rows) do
      add(row.attack, function(platform) return VERDICTS[found[row][platform].metrics.verdict] end)
    end
  end
  print("\n  * The owner is given noise, and not what the attacker chose.\n")
end

-- The platform whose column says what to expect of the machine that is running, or nil if none is like it.
local function column_for(each, platform)
  if catalog.platform(platform).stock then return platform end
  for _, column in ipairs(page[each.heading].platforms) do
    local theirs, is_alike = catalog.platform(column).capabilities, true
    for _, defence in ipairs(each.defences) do is_alike = is_alike and sim.has(defence) == (theirs[defence] == true) end
    if is_alike then return column end
  end
end

local function declare(each, row, attack)
  local control = page[each.heading].platforms[1]
  assert(attack.has_own_control or row.verdicts[control] == "succeeded",
    "the first platform is the control, on which all must succeed")
  local settings = {}
  for _, some in ipairs { each.victim.set, attack.set } do
    for name, value in pairs(some) do settings[name] = value end
  end
  rows_to_come = rows_to_come + 1
  scenario {
    name = each.heading .. ": " .. row.attack,
    needs = each.needs,
    set = settings,
    run = function(platform)
      each.victim.create()
      local verdict, column = attack.run(each.victim), column_for(each, platform)
      sim.metric("verdict", CODES[verdict], { listed = false })
      if column then expect.equal(verdict, row.verdicts[column], "the verdict, against the column of " .. column) end
    end,
    compare = function(runs)
      found[row], rows_to_come = runs, rows_to_come - 1
      if rows_to_come == 0 then tabulate() end
    end,
  }
end

scenario {
  name = "the platform is in the matrix",
  run = function(platform)
    local is_attacked = false
    for _, each in ipairs(TABLES) do
      if sim.has(each.needs) then
        is_attacked = true
        local column = column_for(each, platform)
        assert(not column or page[each.heading].rows[1].verdicts[column], "give it a column in docs/protection.md")
        if not column then
          print(("No column under '%s' has the defences of %s, so its verdicts there are found but not checked.")
            :format(each.heading, platform))
        end
      end
    end
    assert(is_attacked, "no table is for it")
  end,
}

for _, each in ipairs(TABLES) do
  local stated, unused = assert(page[each.heading], each.heading), attacks_on(each.victim)
  for _, row in ipairs(stated.rows) do
    declare(each, row, assert(unused[row.attack], "there is no attack named " .. row.attack))
    unused[row.attack] = nil
  end
  local missing = next(unused)
  assert(not missing, ("the table under '%s' needs a row for '%s'"):format(each.heading, missing))
end
