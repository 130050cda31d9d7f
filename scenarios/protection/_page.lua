-- The tables of docs/protection.md, by their headings: { platforms, rows }, with each row { attack, verdicts }.

local _, own = ...
local scenarios = own:match("^(.-)[^/]*$") .. "../"

local function cells_of(line)
  local cells = {}
  for cell in line:gmatch("|%s*`?([^|`]-)`?%s*%f[|]") do cells[#cells + 1] = cell end
  return table.remove(cells, 1), cells
end

local tables, heading = {}, nil
for line in io.lines(scenarios .. "../docs/protection.md") do
  heading = line:match("^#+ (.*)") or heading
  if line:find("^| ") then
    local label, cells = cells_of(line)
    local found = tables[heading]
    if found then
      local verdicts = {}
      for column, platform in ipairs(found.platforms) do verdicts[platform] = cells[column] end
      table.insert(found.rows, { attack = label, verdicts = verdicts })
    else
      tables[heading] = { platforms = cells, rows = {} }
    end
  end
end

return tables
