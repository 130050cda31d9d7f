-- Figure 14: YCSB's mixes on RocksDB, PostgreSQL and Redis in the guest.

tags { "paper" }

local guest, stores, study = require "_guest", require "_stores", require "_study"

local DIVISOR = study.papers.divisor(128, 128)
local REDIS_DIVISOR = 4 * DIVISOR -- Of its data alone, which it never reads from the drive in a run
local campaign = study.campaign(DIVISOR)

local function run(name, mixes, append)
  return function(layer)
    local store = stores.describe(name, name == "redis" and REDIS_DIVISOR or DIVISOR)
    guest.install(store.image, layer)(append and append(layer))
    stores.run(store, mixes, DIVISOR)
  end
end

-- A mix starts from a boot, with every cache cold, unless the store has all of its data in memory anyway.
local main, nudged
local function declare(name, mixes)
  local title = ("YCSB's %s on %s"):format(table.concat(mixes, ", "), name)
  main = campaign:declare {
    name = title, systems = study.ALL, sound = study.HARDWARE, run = run(name, mixes), into = main,
  }
  nudged = campaign:declare {
    name = title .. " with a clock that is 0.1% faster", systems = { "nvme-plain" }, set = study.NUDGED,
    run = run(name, mixes), into = nudged,
  }
end
for _, mix in ipairs(stores.MIXES) do
  declare("rocksdb", { mix })
  declare("postgresql", { mix })
end
declare("redis", stores.MIXES)

-- The experiments take the cheapest workload that reads from the drive.
local READING = { "rocksdb C" }
local function experiment(what, systems, set, append)
  return campaign:declare {
    name = "YCSB's C on rocksdb with " .. what, systems = systems, set = set, run = run("rocksdb", { "C" }, append),
  }
end
local HYBRID = { "dshield-hyb", "dshield-pro" }
local found = {
  waiting = experiment("reads that wait for their metadata", HYBRID, study.WAITING),
  quick_cipher = experiment("a cipher and a hash of 1 ns", study.HARDWARE, study.QUICK_CIPHER),
  generic = experiment("Linux's generic ciphers", study.SOFTWARE, nil, guest.without_instructions),
}

local QUICK = { "postgresql B" }
local quick_cores = campaign:declare {
  name = "YCSB's B on postgresql with cores that are twice as fast", systems = { "nvme-plain", "dshield" },
  set = { ["host.clock"] = "6GHz" }, run = run("postgresql", { "B" }),
}

local function labels_of(...)
  local labels = {}
  for _, name in ipairs { ... } do
    for _, mix in ipairs(stores.MIXES) do table.insert(labels, name .. " " .. mix) end
  end
  return labels
end

-- The paper's mean has two storage engines and two document stores, so ours count twice.
local WEIGHTED = labels_of("rocksdb", "rocksdb", "postgresql", "postgresql", "redis")

local function throughput(runs, system, labels)
  return study.mean(labels, function(label) return 1 / study.slowdown(runs, system, { label }) end)
end

local function loss(runs, system, labels) return 100 * (1 - throughput(runs, system, labels)) end

local function tabulate(experiments)
  local rows, answered = {}, {}
  for index, label in ipairs(labels_of("rocksdb", "postgresql", "redis")) do rows[index] = { label, { label } } end
  for index, label in ipairs(WEIGHTED) do answered[index] = label .. " answered" end
  table.insert(rows, { "mean", WEIGHTED, study.by_system(0.71, 0.47, 0.89, 0.93, 0.94) })
  table.insert(rows, { "mean, to the last answer", answered })
  study.tabulate(main, "Figure 14: throughput", "times nvme-plain", rows, throughput)
  study.tabulate_experiments("what the throughput that RocksDB loses on C depends on", "%", {
    { "as it is", main.published, READING },
    { "reads wait for their metadata", experiments.waiting, READING },
    { "a cipher and a hash of 1 ns", experiments.quick_cipher, READING },
    { "generic AES, or SHA-256", experiments.generic, READING },
  }, loss)
  study.tabulate_scatter("databases", main, nudged, labels_of("rocksdb", "postgresql", "redis"))

  local row = report.table {
    title = "D-Shield's databases: hits of fused blocks on dshield's chip, by sector",
    columns = { "rocksdb", "postgresql" }, unit = "%",
  }
  row("mean of the mixes", function(name) return study.sector_hits(main.published, "dshield", labels_of(name)) end)
  row("  the paper, at least", function() return 85 end, { plotted = false })
end

local function note(system, experiments)
  local runs = main.published
  local function on_c(set) return loss(set, system, READING) end
  local text = ("RocksDB loses %.0f%%, PostgreSQL %.0f%% and Redis %.0f%%. On C RocksDB loses %.0f%%"):format(
    loss(runs, system, labels_of "rocksdb"), loss(runs, system, labels_of "postgresql"),
    loss(runs, system, labels_of "redis"), on_c(runs))
  if experiments.generic[system] then
    return ("%s, and %.0f%% without the cores' cipher instructions."):format(text, on_c(experiments.generic))
  end
  if experiments.waiting[system] then
    return ("%s, as metadata come beside the data; if reads wait for them, %.0f%%. With a cipher of 1 ns, which spares "
      .. "the baseline the encrypting of what it reads, it is %.0f%%."):format(text, on_c(experiments.waiting),
      on_c(experiments.quick_cipher))
  end
  return ("%s. The more a store computes for each read, the less it loses: on B PostgreSQL loses %.1f%%, and %.1f%% on "
    .. "cores that are twice as fast."):format(text, loss(runs, system, QUICK),
    loss(quick_cores.published, system, QUICK))
end

campaign:conclude(function()
  local scale = ("RocksDB, PostgreSQL and Redis, at 1/%d of the paper's data, operations, drive and metadata caches. "
    .. "Redis has 1/%d of the data."):format(DIVISOR, REDIS_DIVISOR)
  local experiments = study.beside(main, found)
  tabulate(experiments)
  study.report_costs {
    scale = scale, what = "the throughput lost in YCSB's mixes", first_id = 1, found = main, nudged = nudged,
    cost = function(runs, system) return loss(runs, system, WEIGHTED) end,
    note = function(system) return note(system, experiments) end,
  }
end)
