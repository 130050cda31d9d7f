-- What fio.lua concludes from the engine's counts: hit rates, Figure 17, and the cryptographic operations.

local fio, study = require "_fio", require "_study"

local SEQUENTIAL, RANDOM = fio.SEQUENTIAL, fio.RANDOM

-- The mean of `value(count)` over some labels, where `count` gives a statistic by its name.
local function from_counts(value)
  return function(runs, system, labels)
    return study.mean(labels, function(label)
      return value(function(name) return runs[system][label .. " " .. name] end)
    end)
  end
end

local function metadata(count) return count "dshield.metadata.reads" + count "dshield.metadata.writes" end

-- The paper calls its metadata additional I/O requests, so they are counted by command.
local share = from_counts(function(count)
  return 100 * metadata(count) / (metadata(count) + count "dshield.commands")
end)
local writes_share = from_counts(function(count) return 100 * count "dshield.metadata.writes" / metadata(count) end)
local commands_for_miss = from_counts(function(count) return metadata(count) / count "dshield.cmac_cache.misses" end)

-- Pads and hashes of 64 bytes for a request, for memory and for storage.
local operations = from_counts(function(count)
  return (count "host.memory.aes.operations" + count "host.memory.hash.operations") / count "dshield.commands"
end)

local function saving(runs, labels)
  return operations(runs, "dshield", labels) / operations(runs, "dshield-hyb", labels)
end

local function tabulate(main)
  local shielded = { published = {}, sound = main.sound }
  for _, system in ipairs(study.SHIELDED) do shielded.published[system] = main.published[system] end
  study.tabulate(shielded, "hits of fused blocks on the chip", "%",
    fio.rows { sequential = { dshield = 96 }, random = { dshield = 43 } }, study.hits)
  shielded.sound = {} -- Their counts are the same.
  study.tabulate(shielded, "Figure 17: metadata's share of all commands", "%", fio.rows {
    sequential = study.by_system(nil, nil, 7, 7, 5), random = study.by_system(nil, nil, 39, 39, 24),
  }, share)
  study.tabulate(shielded, "Figure 17: the writes' share of the metadata", "%",
    fio.rows { randwrite = { dshield = 48 }, randrw = { dshield = 33 } }, writes_share)
  study.tabulate(shielded, "cryptographic operations for a request", nil, fio.rows {}, operations)
end

return function(scale, main, experiments)
  local figure, runs, other_jobs = study.papers.figures(scale), main.published, experiments.other_jobs
  local apart, uniform = fio.labels(SEQUENTIAL, ", apart"), fio.labels(RANDOM, ", uniform")
  local function judge(id, value, labels, note)
    figure(id, study.both(main, "dshield", function(set) return value(set, "dshield", labels) end), note)
  end
  tabulate(main)

  figure("dshield-21", study.both(main, "dshield", function(set) return saving(set, RANDOM) end),
    ("It is for random I/O, of which fio loads nothing: %.1f for reads, and %.1f for writes. With no kernel it is "
      .. "%.1f, and %.1f if what is read is then loaded."):format(saving(runs, { "randread" }),
      saving(runs, { "randwrite" }), saving(experiments.no_kernel, RANDOM), saving(experiments.loading, RANDOM)))
  judge("dshield-22", study.hits, SEQUENTIAL, ("This agreement rests on four threads that ask for the same pages. "
    .. "With a quarter of the space each it is %.0f%%, or %.0f%% if sectors are counted, as the paper's reason "
    .. "suggests."):format(study.hits(other_jobs, "dshield", apart), study.sector_hits(other_jobs, "dshield", apart)))
  local matched = study.hits(runs, "dshield", RANDOM)
  figure("dshield-23", { ours = study.hits(other_jobs, "dshield", uniform) }, ("This is an input of the other random "
    .. "figures, whose skewed places give %.1f%%, so it is judged on uniform places. Those cannot hit more, as the "
    .. "cache covers a thousandth of the space."):format(matched))
  judge("dshield-24", share, SEQUENTIAL,
    ("With a quarter of the space for each thread it is %.0f%%."):format(share(other_jobs, "dshield", apart)))
  judge("dshield-25", share, RANDOM, ("A miss takes %.1f commands, as scattered blocks miss their tree nodes too, and "
    .. "both are written back. With the whole tree on the chip it takes %.1f, and the share is %.0f%%."):format(
    commands_for_miss(runs, "dshield", RANDOM), commands_for_miss(experiments.whole_tree, "dshield", RANDOM),
    share(experiments.whole_tree, "dshield", RANDOM)))
end
