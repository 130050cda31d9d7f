-- Figures 13 and 17, and the count of cryptographic operations. The published values are those that the paper's text
-- states, or that follow from it.

local rig = require "_rig"
local study = require "_study"

local LENGTHS = study.REGRESSION and { 128 } or { 128, 256, 512 } -- In units of 1,024 requests
local GROUPS = { { "sequential", study.SEQUENTIAL }, { "random", study.RANDOM } }
local SOFTWARE = { "nvme-crypt", "nvme-crypt-integrity" }
local unloaded

local function label(pattern, length) return ("%s %dK"):format(pattern, length or LENGTHS[1]) end

local function by_scheme(basic, hybrid, pro)
  return { dshield = basic, ["dshield-hyb"] = hybrid, ["dshield-pro"] = pro }
end

local function run_patterns(lengths)
  study.precondition()
  for _, length in ipairs(lengths) do
    for _, pattern in ipairs(study.PATTERNS) do study.fio(label(pattern, length), pattern, length << 10) end
  end
end

-- Prints `value(platform, pattern)` and its means, each above what `paper` has for it. Returns the means by group.
local function tabulate(title, platforms, value, paper)
  local row, means = study.table(title, platforms), {}
  local function with_paper(name, cells)
    row(name, cells)
    if paper[name] then row("  the paper", paper[name]) end
  end
  for _, group in ipairs(GROUPS) do
    local name, patterns = table.unpack(group)
    for _, pattern in ipairs(patterns) do
      with_paper(pattern, function(platform) return value(platform, pattern) end)
    end
    means[name] = {}
    for _, platform in ipairs(platforms) do
      means[name][platform] = study.mean(patterns, function(pattern) return value(platform, pattern) end)
    end
    with_paper(name, means[name])
  end
  return means
end

local function run_times(title, runs, length, paper)
  local platforms = {}
  for index = 2, #rig.ALL do
    local run = runs[rig.ALL[index]]
    if run and study.recorded(run, label("read", length)) then table.insert(platforms, run.platform) end
  end
  return tabulate(title .. ": run time, relative to nvme-plain", platforms, function(platform, pattern)
    return study.ratio(runs[platform], runs["nvme-plain"], label(pattern, length))
  end, paper)
end

local function figure_13(runs)
  local paper = {
    sequential = by_scheme(nil, nil, 1.05), random = by_scheme(1.59, 1.46, 1.41),
    randread = by_scheme(1.74), randwrite = by_scheme(1.49), randrw = by_scheme(1.55),
  }
  local means = {}
  for index, length in ipairs(LENGTHS) do
    means[index] = run_times(("Figure 13, %dK requests"):format(length), runs, length, index == 1 and paper or {})
  end
  local sequential, random = means[1].sequential, means[1].random
  local row = study.table("Figure 13, sequential: run time, relative to dshield", SOFTWARE)
  row("128K requests", function(platform) return sequential[platform] / sequential.dshield end)
  row("  the paper", { ["nvme-crypt"] = 2.6, ["nvme-crypt-integrity"] = 9 })

  for _, platform in ipairs(rig.SHIELDED) do
    assert(1 < random[platform] and sequential[platform] < random[platform], "misses cost nothing on " .. platform)
    assert(sequential[platform] < sequential["nvme-crypt"], "software encrypts as fast as " .. platform)
  end
  assert(random["dshield-hyb"] < random.dshield, "Hyb gains nothing")
  for _, mean in ipairs { sequential, random } do
    assert(math.max(mean.dshield, mean["nvme-crypt"]) < mean["nvme-crypt-integrity"], "tags in software cost nothing")
  end
end

local function cache_in_ram(pro)
  local row = study.table("Pro: fused blocks found in RAM (%), by the run's length in K", LENGTHS)
  for _, pattern in ipairs(study.RANDOM) do
    row(pattern, function(length) return study.found_in_ram(pro, label(pattern, length)) end)
  end
  row("reads, by the formula", function(length) return study.expected_in_ram(length << 10) end)
  for _, length in ipairs(LENGTHS) do
    local found = study.found_in_ram(pro, label("randread", length))
    expect.near(found, study.expected_in_ram(length << 10), 3, "found in RAM (%)")
  end
end

local function figure_17(runs)
  local function counts(platform, pattern)
    return function(name) return study.recorded(runs[platform], label(pattern), "dshield." .. name) end
  end
  for _, unit in ipairs { "commands", "sectors" } do
    local means = tabulate(("Figure 17: metadata's share of all %s (%%)"):format(unit), rig.SHIELDED,
      function(platform, pattern)
        local count = counts(platform, pattern)
        local metadata = count("metadata.reads") + count("metadata.writes")
        return 100 * metadata / (metadata + count(unit))
      end, { sequential = by_scheme(7, 7, 5), random = by_scheme(39, 39, 24) })
    assert(means.sequential.dshield < means.random.dshield, "locality saves no metadata")
    assert(means.random["dshield-pro"] < means.random["dshield-hyb"], "Pro saves no metadata")
  end
  tabulate("Figure 17: the writes' share of the metadata (%)", rig.SHIELDED, function(platform, pattern)
    local count = counts(platform, pattern)
    return 100 * count("metadata.writes") / (count("metadata.reads") + count("metadata.writes"))
  end, { randwrite = by_scheme(48), randrw = by_scheme(33) })
end

-- Pads and hashes of 64 bytes, for memory and for storage. Returns how many times fewer Hyb does over all patterns.
local function operations(title, runs)
  local function each(platform, pattern)
    local function count(name) return study.recorded(runs[platform], label(pattern), name) end
    return (count("host.memory.aes.operations") + count("host.memory.hash.operations"))
      / (count("io.reads") + count("io.writes"))
  end
  local function saving(patterns)
    return study.mean(patterns, function(pattern) return each("dshield", pattern) end)
      / study.mean(patterns, function(pattern) return each("dshield-hyb", pattern) end)
  end
  tabulate("Cryptographic operations for a request, " .. title, study.HARDWARE, each, {})
  local patterns = { reads = { "read", "randread" }, random = study.RANDOM, all = study.PATTERNS }
  local row = study.table("Those of dshield, relative to dshield-hyb", { "reads", "random", "all" })
  row(title, function(name) return saving(patterns[name]) end)
  row("  the paper", { random = 2.3 })
  return saving(study.PATTERNS)
end

study.scenario {
  name = "six fio patterns",
  platforms = rig.ALL,
  run = function() run_patterns(LENGTHS) end,
  compare = function(runs)
    figure_13(runs)
    cache_in_ram(runs["dshield-pro"])
    figure_17(runs)
    unloaded = operations("nothing loaded", runs)
    print()
    assert(unloaded > 1, "Hyb saves no work")
  end,
}

-- Hyb puts off its work until a line is loaded, and fio by itself loads none.
study.scenario {
  name = "the same with every line of a read loaded",
  platforms = study.HARDWARE,
  set = { ["host.load_reads"] = true },
  run = function() run_patterns { LENGTHS[1] } end,
  compare = function(runs)
    run_times("Figure 13, 128K requests, all loaded", runs, LENGTHS[1], {})
    local loaded = operations("all loaded", runs)
    print()
    assert(loaded > 1, "Hyb saves no work")
    assert(not unloaded or loaded < unloaded, "Hyb verifies for nothing")
  end,
}
