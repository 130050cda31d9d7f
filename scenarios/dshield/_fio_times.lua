-- What fio.lua concludes about run time: Figure 13, and what each of its figures depends on.

local fio, study = require "_fio", require "_study"

local papers, overhead, slowdown = study.papers, study.overhead, study.slowdown
local SEQUENTIAL, RANDOM, READS, WRITES = fio.SEQUENTIAL, fio.RANDOM, { "randread" }, { "randwrite" }

local function tabulate(main, experiments)
  study.tabulate(main, "Figure 13: run time", "times nvme-plain", fio.rows {
    sequential = study.by_system(nil, nil, nil, nil, 1.05), random = study.by_system(nil, nil, 1.59, 1.46, 1.41),
    randread = { dshield = 1.74 }, randwrite = { dshield = 1.49 }, randrw = { dshield = 1.55 },
  }, slowdown)
  local function vary(title, patterns, rows)
    for _, row in ipairs(rows) do row[3] = fio.labels(patterns, row[3]) end
    table.insert(rows, 1, { "as it is", main.published, patterns })
    table.insert(rows, { "a cipher and a hash of 1 ns", experiments.quick_cipher, patterns })
    study.tabulate_experiments("what the overhead of " .. title .. " depends on", "%", rows, overhead)
  end
  vary("sequential I/O", SEQUENTIAL, {
    { "a quarter for each thread", experiments.other_jobs, ", apart" },
    { "generic AES, or SHA-256", experiments.no_instructions },
  })
  for _, group in ipairs { { "random reads", READS }, { "random writes", WRITES }, { "random I/O", RANDOM } } do
    vary(group[1], group[2], {
      { "uniform places", experiments.other_jobs, ", uniform" }, { "a depth of 8", experiments.other_jobs, ", deep" },
      { "reads wait for their metadata", experiments.waiting },
      { "the whole tree on the chip", experiments.whole_tree }, { "no kernel", experiments.no_kernel },
    })
  end
  study.tabulate(main, "fio runs: how far a first half is from its whole", "%", { { "at most", fio.PATTERNS } },
    function(runs, system, patterns)
      local worst = 0
      for _, pattern in ipairs(patterns) do
        worst = math.max(worst, math.abs(runs[system][pattern .. " early ns"] / runs[system][pattern .. " ns"] - 1))
      end
      return 100 * worst
    end)
end

local function judge_hardware(figure, main, experiments)
  local runs = main.published
  local function judge(id, system, patterns, note)
    figure(id, study.both(main, system, function(set) return overhead(set, system, patterns) end), note)
  end
  local function pro(set, pattern) return overhead(set, "dshield-pro", { pattern }) end
  judge("dshield-11", "dshield-pro", SEQUENTIAL, ("Reads cost %.0f%% and writes %.0f%%. With a cipher and a hash of "
    .. "1 ns, in place of one unit that each write waits for, they cost %.0f%% and %.0f%%, and the mean is %.0f%%.")
    :format(pro(runs, "read"), pro(runs, "write"), pro(experiments.quick_cipher, "read"),
      pro(experiments.quick_cipher, "write"), overhead(experiments.quick_cipher, "dshield-pro", SEQUENTIAL)))

  for id, patterns in pairs { ["dshield-12"] = RANDOM, ["dshield-15"] = WRITES, ["dshield-16"] = READS } do
    local function each(set) return study.mean(patterns, function(label) return set[label .. " ns"] end) * 4e-3 end
    judge(id, "dshield", patterns, ("A request takes %.1f us on `nvme-plain` with Linux and fio, and %.1f us with no "
      .. "kernel, where the overhead is %.0f%%. With uniform places it is %.0f%%, and at a depth of 8 %.0f%%."):format(
      each(runs["nvme-plain"]), each(experiments.no_kernel["nvme-plain"]),
      overhead(experiments.no_kernel, "dshield", patterns),
      overhead(experiments.other_jobs, "dshield", fio.labels(patterns, ", uniform")),
      overhead(experiments.other_jobs, "dshield", fio.labels(patterns, ", deep"))))
  end

  for id, system in pairs { ["dshield-13"] = "dshield-hyb", ["dshield-14"] = "dshield-pro" } do
    judge(id, system, RANDOM, ("Reads cost %.0f%%, as the drive fetches their metadata beside their data. If they wait "
      .. "for it they cost %.0f%%, and the mean is %.0f%%. With no kernel the mean is %.0f%%."):format(
      overhead(runs, system, READS), overhead(experiments.waiting, system, READS),
      overhead(experiments.waiting, system, RANDOM), overhead(experiments.no_kernel, system, RANDOM)))
  end
end

-- The points of overhead that Pro loses in the longer run. nvme-plain is steady, so its shorter run serves for both.
local function gain(pro, plain, labels)
  return study.mean(labels, function(label)
    return 100 * (pro[label .. " ns"] - pro[label .. " long ns"]) / plain[label .. " ns"]
  end)
end

local function judge_length(figure, trend, main, experiments)
  local pro, uniform = experiments.long["dshield-pro"], { "randread, uniform" }
  local function in_ram(label)
    return 100 * pro[label .. " dshield.fused_cache.hits"] / pro[label .. " dshield.cmac_cache.misses"]
  end
  local gained = gain(pro, main.published["nvme-plain"], RANDOM)
  local scatter = study.mean(RANDOM, function(label)
    local steady = main.published["dshield-hyb"]
    return 100 * math.abs(steady[label .. " early ns"] / steady[label .. " ns"] - 1)
  end)
  local cause = ("Reads find %.0f%% of their missing blocks in RAM, and %.0f%% in the longer run, but they did not "
    .. "wait for those anyway; writes find %.0f%%. Uniform reads that do wait gain %.1f points."):format(
    in_ram "randread", in_ram "randread long", in_ram "randwrite long",
    gain(experiments.waiting["dshield-pro"], experiments.other_jobs["nvme-plain"], uniform))
  figure("dshield-17", { ours = gained }, cause)
  trend {
    claim = "Pro's overhead on random I/O falls as the run grows longer", published = "By 10%", cause = cause,
    verdict = papers.rising("%.1f points", { { "a steady run's scatter", scatter }, { "the fall", gained } }),
  }
end

local function judge_software(figure, main, experiments)
  local runs, generic = main.published, experiments.no_instructions
  for id, system in pairs { ["dshield-26"] = "dm-crypt", ["dshield-27"] = "dm-integrity" } do
    local shielded = slowdown(runs, "dshield", SEQUENTIAL)
    figure(id, { ours = slowdown(runs, system, SEQUENTIAL) / shielded },
      ("Without the cores' instructions for %s it is %.1f."):format(system == "dm-crypt" and "AES" or "SHA-256",
        slowdown(generic, system, SEQUENTIAL) / shielded))
  end
  local function greatest(software, patterns)
    local best = 0
    for _, pattern in ipairs(patterns) do
      best = math.max(best, software["dm-integrity"][pattern .. " ns"] / runs["dshield-pro"][pattern .. " ns"])
    end
    return best
  end
  figure("dshield-20", { ours = greatest(runs, fio.PATTERNS) }, ("It is over dm-integrity, whose HMAC has the cores' "
    .. "instructions for SHA-256. Without those it is %.1f on sequential I/O."):format(greatest(generic, SEQUENTIAL)))
end

local function judge_order(scale, trend, main, experiments)
  local runs = main.published
  local function cost(system) return overhead(runs, system, fio.PATTERNS) end
  study.report_order(scale, "their overhead on the six patterns", cost,
    ("Hyb and Pro are close, as Pro's cache helps only reads, whose metadata come beside their data. Random reads "
      .. "that wait for those cost Hyb %.0f%% and Pro %.0f%%."):format(
      overhead(experiments.waiting, "dshield-hyb", READS), overhead(experiments.waiting, "dshield-pro", READS)))
  local function both_ways(set)
    return { { "writes", overhead(set, "dshield", WRITES) }, { "reads", overhead(set, "dshield", READS) } }
  end
  trend {
    claim = "Random reads cost `dshield` more than random writes", published = "writes 49%, reads 74%",
    verdict = papers.rising("%.0f%%", both_ways(runs)),
    cause = ("Both wait for a missing fused block. A write also has one written back, with its tree node, and waits "
      .. "for the cipher. With the whole tree on the chip they cost: %s. With a cipher and a hash of 1 ns: %s."):format(
      papers.rising("%.0f%%", both_ways(experiments.whole_tree)).ours,
      papers.rising("%.0f%%", both_ways(experiments.quick_cipher)).ours),
  }
  -- In microseconds. Unlike a request's whole time, it does not depend on how quick a boot has left the software.
  local function idle(set, system)
    local function of(name) return set[system]["randread " .. name] end
    return (study.THREADS * of "ns" - of "host.core.busy_ns" / of "io.reads") / 1000
  end
  for _, system in ipairs { "dshield-hyb", "dshield-pro" } do
    trend {
      claim = ("`%s`'s random reads are no faster than the baseline's"):format(system), published = "No scheme is",
      verdict = papers.rising("%.1f%%", { { "nvme-plain", 0 }, { system, overhead(runs, system, READS) } }),
      cause = ("`nvme-plain` encrypts what it reads into secure memory, and this does not. A core is idle for %.1f us "
        .. "of a read there, and %.1f us here. With a cipher and a hash of 1 ns on both, that is %.1f and %.1f us.")
        :format(idle(runs, "nvme-plain"), idle(runs, system), idle(experiments.quick_cipher, "nvme-plain"),
          idle(experiments.quick_cipher, system)),
    }
  end
  -- The buffer hides the sound dshield's misses, which leaves little between it and its baseline.
  trend {
    claim = "The sound `dshield`'s random reads are no faster than its baseline's", published = "No scheme is",
    verdict = papers.rising("%.1f%%", { { "nvme-plain", 0 }, { "dshield", overhead(main.sound, "dshield", READS) } }),
    cause = ("The gain comes from how the four threads contend. With one thread it costs %.1f%%.")
      :format(overhead(main.sound, "dshield", { "randread, alone" })),
  }
end

return function(scale, main, experiments)
  local figure, trend = papers.figures(scale), papers.trends("D-Shield", scale)
  tabulate(main, experiments)
  judge_hardware(figure, main, experiments)
  judge_length(figure, trend, main, experiments)
  judge_software(figure, main, experiments)
  judge_order(scale, trend, main, experiments)
end
