-- D-Shield's Figure 13 under Linux: the real dm-crypt and dm-integrity on nvme-plain, and the engine. The scale, the
-- space and the threads are those of ../dshield/fio.lua.

local rig, path = require "_rig"
package.path = package.path .. ";" .. path:match("^(.-)[^/]*$") .. "../dshield/?.lua"
local study = require "_study"

local SPACE = study.scaled(study.SPACE)
local KEY = rig.XTS_KEY
local JOURNAL = study.scaled(64 << 20) -- dm-integrity's own choice for a drive of the paper's size

local function map(name, target, parameters, ...)
  linux.run(('map %s %d %s "%s"'):format(name, SPACE // 512, target, parameters:format(...)), "10s")
  return "/dev/mapper/" .. name
end

-- Each returns its device. The tables are those that cryptsetup makes, with --integrity hmac-sha256 for the last.
local LAYERS = {
  none = function() return rig.DRIVE end,
  crypt = function() return map("crypt", "crypt", "aes-xts-plain64 %s 0 %s 0", KEY, rig.DRIVE) end,
  ["crypt-integrity"] = function()
    local tagged = map("tags", "integrity", "%s 0 32 J 1 journal_sectors:%d", rig.DRIVE, JOURNAL // 512)
    return map("crypt", "crypt", "capi:authenc(hmac(sha256),xts(aes))-plain64 %s 0 %s 0 1 integrity:32:aead",
      KEY .. KEY:reverse(), tagged)
  end,
}

local function run_patterns(layer)
  linux.boot()
  local device = LAYERS[layer]()
  -- Every sector needs its tag, and every fused block its counters, before it is read. dm-crypt reads anything.
  linux.run(("pattern %s write size=%d bs=128K jobs=4 requests=%d"):format(layer == "crypt" and rig.DRIVE or device,
    SPACE, SPACE >> 17), "60s")
  for _, pattern in ipairs(study.PATTERNS) do
    linux.run("sync")
    local report = linux.run(("pattern %s %s size=%d jobs=%d requests=%d warmup=%d"):format(device, pattern, SPACE,
      study.THREADS, study.scaled(study.REQUESTS), study.scaled(study.WARM_UP)), "60s")
    sim.metric(pattern .. " ns", tonumber(report:match("in (%d+) ns")), { listed = false })
  end

  -- It is the real thing: data come back through the layer, and reach the drive as they are only without one.
  linux.run("fill " .. device .. " size=64K sync=1")
  linux.run("check " .. device .. " size=64K direct=1")
  expect.equal((pcall(linux.run, "check " .. rig.DRIVE .. " size=64K direct=1")), layer == "none", "plaintext below")
  rig.expect_quiet_log()
end

local COLUMNS = { "crypt", "crypt-integrity", table.unpack(study.SHIELDED) }
local runs = {}

local function tabulate()
  for _, column in ipairs { "none", table.unpack(COLUMNS) } do
    if not runs[column] then return end
  end
  local function slowdown(column, pattern)
    return runs[column].metrics[pattern .. " ns"] / runs.none.metrics[pattern .. " ns"]
  end
  local row = report.table {
    title = "Run time under Linux", columns = COLUMNS, chart = "bars", unit = "times nvme-plain with no layer",
  }
  for _, group in ipairs { { "sequential", study.SEQUENTIAL }, { "random", study.RANDOM } } do
    local name, patterns = table.unpack(group)
    local function mean(column) return study.mean(patterns, function(each) return slowdown(column, each) end) end
    for _, pattern in ipairs(patterns) do row(pattern, function(column) return slowdown(column, pattern) end) end
    row(name .. " mean", mean)
    assert(mean("dshield") < mean("crypt") and mean("crypt") < mean("crypt-integrity"), "the order of the schemes")
  end
  report.table { title = "With no layer", columns = study.PATTERNS }("us for a request", function(pattern)
    return runs.none.metrics[pattern .. " ns"] / 1000 / (study.scaled(study.REQUESTS) / study.THREADS)
  end)
end

for _, layer in ipairs { "none", "crypt", "crypt-integrity" } do
  study.scenario {
    name = "six fio patterns under Linux with the layer " .. layer,
    platforms = layer == "none" and study.HARDWARE or { "nvme-plain" },
    run = function() run_patterns(layer) end,
    compare = function(found)
      for platform, run in pairs(found) do runs[platform == "nvme-plain" and layer or platform] = run end
      tabulate()
    end,
  }
end
