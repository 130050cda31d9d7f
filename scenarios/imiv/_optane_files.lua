-- Every point of the measurements that come with VANS, from the folder that OPTANE_DATA names. .ci/optane runs this.

local optane = require "_optane"

local folder = assert(os.getenv("OPTANE_DATA"), "set OPTANE_DATA to the folder of the CSV files")
local FITTED_BLOCK, CYCLES_PER_NS = 64, 2.2

-- A file's rows, keyed by the names in its first line.
local function read_csv(name)
  local names, rows = nil, {}
  for line in io.lines(folder .. "/" .. name) do
    local row = {}
    for field in line:gmatch("[^,\r]+") do row[#row + 1] = tonumber(field) or field end
    if names then
      for column, key in ipairs(names) do row[key] = row[column] end
      rows[#rows + 1] = row
    end
    names = names or row
  end
  assert(#rows > 0, name .. " has no rows")
  return rows
end

-- The measured nanoseconds for a line, listed by block size. A row gives the time for a region, and how the cycles of
-- the whole run divide between writing and reading.
local function measured_chases()
  local by_block = {}
  for _, row in ipairs(read_csv("RaW-NonInterleaved-NT.csv")) do
    local block = tonumber(row.raw_type:match("%d+$"))
    local both = row.average_float * 64 / row.access_size
    local write = both * (row.cycle_write_end - row.cycle_start) / (row.cycle_read_end - row.cycle_start)
    by_block[block] = by_block[block] or {}
    table.insert(by_block[block], { region = row.access_size, write = write, read = both - write })
  end
  return by_block
end

local function errors(chases, operation, block)
  local mean, worst = 0, 0
  for _, chase in ipairs(chases) do
    local percent = optane.error(optane[operation](chase.region, block), chase[operation])
    mean = mean + math.abs(percent) / #chases
    if math.abs(percent) > math.abs(worst) then worst = percent end
  end
  return mean, worst
end

for block, chases in pairs(measured_chases()) do
  local fitted = block == FITTED_BLOCK
  scenario {
    name = ("%d regions in blocks of %d B (%s)"):format(#chases, block, fitted and "fitted" or "held out"),
    platforms = { "nvm-plain" },
    set = optane.set,
    run = function()
      for _, operation in ipairs { "read", "write" } do
        local mean, worst = errors(chases, operation, block)
        sim.metric(("mean %s error (%%)"):format(operation), mean)
        sim.metric(("worst %s error (%%)"):format(operation), worst)
        if fitted then optane.check_mean(operation, mean) end
      end
    end,
  }
end

scenario {
  name = "stalls among the rewrites of one block",
  platforms = { "nvm-plain" },
  set = optane.set,
  run = function()
    local samples = {}
    for index, row in ipairs(read_csv("LPMEM-Overwrite-256.csv")) do
      samples[index] = { rewrite = row.rep, ns = row.cycle / CYCLES_PER_NS }
    end
    optane.check_wear(samples[#samples].rewrite, optane.stalls(samples))
  end,
  compare = optane.tabulate,
}
