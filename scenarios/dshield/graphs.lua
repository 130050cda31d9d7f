-- Figure 15: five graph kernels in the guest, on a graph that Linux pages on demand.

tags { "paper" }

local guest, kernels, study = require "_guest", require "_kernels", require "_study"

-- A graph is 128 times further below the paper's size than fio's space. The smallest has 12 MiB, and its figures mean
-- little, as what Linux and its layers keep for themselves is then much of the memory.
local DIVISOR = math.min(128 * study.DIVISOR, 2048)
local campaign = study.campaign(DIVISOR, kernels.MACHINE)

local function run(name, options)
  return function(layer)
    guest.install(kernels.image(DIVISOR), layer)()
    kernels.run(name, DIVISOR, options)
  end
end

-- Secure memory then costs next to nothing, so the baseline no longer pays for protecting what it pages in.
local FREE_PROTECTION = {
  ["host.memory.counter_cache.size"] = "16MiB", ["host.memory.mac_cache.size"] = "16MiB",
  ["host.memory.tree.cache_size"] = "16MiB",
}
for name, value in pairs(study.QUICK_CIPHER) do FREE_PROTECTION[name] = value end

local main, nudged, free
for _, name in ipairs(kernels.NAMES) do
  main = campaign:declare {
    name = "the graph kernel " .. name, systems = study.ALL, sound = study.HARDWARE, run = run(name), into = main,
  }
  nudged = campaign:declare {
    name = name .. " with a clock that is 0.1% faster", systems = { "nvme-plain" }, set = study.NUDGED,
    run = run(name), into = nudged,
  }
  free = campaign:declare {
    name = name .. " with memory whose protection is free", systems = { "nvme-plain", "dshield-hyb", "dshield-pro" },
    set = FREE_PROTECTION, run = run(name), into = free,
  }
end

-- The other experiments take PageRank, whose every iteration reads the graph once.
local PAGERANK, ITERATIONS = { "pagerank" }, 8
local function experiment(what, systems, options, set)
  return campaign:declare {
    name = "pagerank with " .. what, systems = systems, set = set, run = run("pagerank", options),
  }
end
local found = {
  quick_cipher = experiment("a cipher and a hash of 1 ns", study.HARDWARE, nil, study.QUICK_CIPHER),
  waiting = experiment("reads that wait for their metadata", { "dshield-hyb", "dshield-pro" }, nil, study.WAITING),
  paged_once = experiment("a graph that fits in memory", { "nvme-plain", table.unpack(study.SOFTWARE) },
    { in_memory = 2, words = "iterations=" .. ITERATIONS }),
}

local function tabulate(experiments)
  local rows = {}
  for index, name in ipairs(kernels.NAMES) do rows[index] = { name, { name } } end
  table.insert(rows, { "mean", kernels.NAMES, study.by_system(1.21, 3.13, 1.07, 1.05, 1.04) })
  study.tabulate(main, "Figure 15: run time", "times nvme-plain", rows, study.slowdown)
  study.tabulate_experiments("what PageRank's overhead depends on", "%", {
    { "as it is", main.published, PAGERANK },
    { "a cipher and a hash of 1 ns", experiments.quick_cipher, PAGERANK },
    { "reads wait for their metadata", experiments.waiting, PAGERANK },
    { ("paged in once for %d iterations"):format(ITERATIONS), experiments.paged_once, PAGERANK },
  }, study.overhead)
  study.tabulate_scatter("graph kernels", main, nudged, kernels.NAMES)

  local plain = main.published["nvme-plain"]
  local row = report.table { title = "D-Shield: the graph kernels on nvme-plain", columns = kernels.NAMES }
  local function read(name) return plain[name .. " io.read_bytes"] end
  row("times that the graph is paged in", function(name) return read(name) / kernels.size(DIVISOR) end)
  row("share of it in the page cache at the end", function(name)
    return plain[name .. " cached"] / kernels.size(DIVISOR)
  end)
  row("MB paged in for a second of the run", function(name) return 1e3 * read(name) / plain[name .. " ns"] end)
end

local function note(system, experiments)
  local function overhead(runs) return study.overhead(runs, system, PAGERANK) end
  local function paging(runs)
    return 1e3 * runs["nvme-plain"]["pagerank io.read_bytes"] / runs["nvme-plain"]["pagerank ns"]
  end
  local runs = main.published
  if experiments.paged_once[system] then
    return ("It follows how much is paged in for the work that is done. PageRank pages in %.0f MB/s, and costs %.0f%%. "
      .. "With the graph paged in once for %d iterations, or %.0f MB/s, it costs %.0f%%."):format(paging(runs),
      overhead(runs), ITERATIONS, paging(experiments.paged_once), overhead(experiments.paged_once))
  end
  local waiting = experiments.waiting[system]
    and (", and %.1f%% if reads wait for their metadata"):format(overhead(experiments.waiting))
  local if_free = free.published[system]
    and (" With that, and 16 MiB for each cache of memory's metadata, the five kernels cost %.1f%%."):format(
      study.overhead(free.published, system, kernels.NAMES))
  return ("PageRank costs %.1f%%%s. With a cipher of 1 ns, which spares the baseline the encrypting of what it reads, "
    .. "it costs %.1f%%.%s"):format(overhead(runs), waiting or "", overhead(experiments.quick_cipher), if_free or "")
end

campaign:conclude(function()
  local scale = ("`graph` under Linux, on %d MiB for the paper's 24 GiB, with two thirds of that in memory. The caches "
    .. "cannot shrink as far."):format(kernels.size(DIVISOR) >> 20)
  local experiments = study.beside(main, found)
  tabulate(experiments)
  study.report_costs {
    scale = scale, what = "the overhead of five graph kernels", first_id = 6, found = main, nudged = nudged,
    cost = function(runs, system) return study.overhead(runs, system, kernels.NAMES) end,
    note = function(system) return note(system, experiments) end,
  }
  for _, name in ipairs(kernels.NAMES) do
    local digest = name .. " digest"
    for system, metrics in pairs(main.published) do
      expect.equal(metrics[digest], main.published["nvme-plain"][digest], name .. " on " .. system)
    end
  end
end)
