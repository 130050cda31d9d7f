-- Figure 3: what dm-crypt and dm-integrity cost fio on a real desktop, a Core i7-9700K with a Samsung 970 EVO Plus.
-- docs/dshield-inputs.md says where each setting comes from.

tags { "paper" }

local fio, guest, study = require "_fio", require "_guest", require "_study"

local DIVISOR, DEPTH, KEY_BYTES = study.papers.divisor(128, 64), 32, 64

local campaign = study.campaign(DIVISOR, {
  ["host.harts"] = 8, ["host.clock"] = "4600MHz", ["host.core.kind"] = "out-of-order", ["host.core.store_buffer"] = 56,
  ["host.cache.l1.size"] = "32KiB", ["host.cache.l1i.size"] = "32KiB", ["host.cache.l1.ways"] = 8,
  ["host.cache.l2.size"] = "256KiB", ["host.cache.l2.ways"] = 4, ["host.cache.l2.latency"] = "2ns",
  ["host.cache.l3.size"] = "12MiB", ["host.cache.l3.ways"] = 12, ["host.cache.l3.latency"] = "7ns",
  ["host.memory.protection"] = "none",
  ["ssd.nand.dies"] = 2, ["ssd.nand.read_time"] = "36us",
})

local SYSTEMS, RANDOM = { "nvme-plain", table.unpack(study.SOFTWARE) }, { "randread", "randwrite" }

-- That processor has no instructions for SHA-256, which only dm-integrity uses.
local function run(jobs, append)
  return function(layer)
    local boot = guest.install(fio.image(DIVISOR, KEY_BYTES), layer)
    fio.run(function() return boot(append or guest.without_instructions "dm-integrity") end, jobs)
  end
end

local JOBS = fio.jobs(fio.PATTERNS, { divisor = DIVISOR })
fio.jobs(RANDOM, { divisor = DIVISOR, suffix = ", deep", depth = DEPTH }, JOBS)
fio.jobs({ "write" }, { divisor = DIVISOR, suffix = ", apart", apart = true }, JOBS)

local main = campaign:declare {
  name = "six fio patterns on the desktop", systems = SYSTEMS,
  run = run(JOBS),
}

local sample = fio.jobs(RANDOM, { divisor = DIVISOR, is_sample = true })
local found = {
  slow_cores = campaign:declare {
    name = "the desktop with Table I's cores and flash", systems = SYSTEMS, run = run(sample),
    set = { ["host.clock"] = "3GHz", ["host.core.kind"] = "in-order", ["ssd.nand.read_time"] = "1930ns" },
  },
  generic = campaign:declare {
    name = "the desktop with Linux's generic AES", systems = study.SOFTWARE,
    run = run(sample, "initcall_blacklist=zkn_aes_init,zkn_sha256_init"),
  },
}

campaign:conclude(function()
  local runs, experiments, deep = main.published, study.beside(main, found), fio.labels(RANDOM, ", deep")
  local rows = fio.rows {}
  table.insert(rows, { "mean", fio.PATTERNS, study.by_system(2.4, 16.1) })
  table.insert(rows, { "write, a quarter for each thread", { "write, apart" } })
  study.tabulate(main, "Figure 3: run time on the desktop", "times no encryption", rows, study.slowdown)
  study.tabulate_experiments("what random reads and writes on the desktop depend on", "times no encryption", {
    { "as it is", runs, RANDOM }, { "a depth of " .. DEPTH, runs, deep },
    { "Table I's cores and flash", experiments.slow_cores, RANDOM }, { "generic AES", experiments.generic, RANDOM },
  }, study.slowdown)

  local figure = study.papers.figures(("Debian's fio on a model of the paper's desktop, at 1/%d of its I/O space and "
    .. "requests."):format(DIVISOR))
  for id, system in pairs { ["dshield-18"] = "dm-crypt", ["dshield-19"] = "dm-integrity" } do
    local function slowdown(set, labels) return study.slowdown(set, system, labels or RANDOM) end
    figure(id, { ours = slowdown(runs, fio.PATTERNS) },
      ("It is the cores' time for a request set against the drive's. Random reads and writes take %.1f "
        .. "times as long, %.1f at a depth of %d, %.1f with Table I's slower cores and faster flash, and %.1f without "
        .. "instructions for AES. The paper does not give its fio jobs."):format(slowdown(runs), slowdown(runs, deep),
        DEPTH, slowdown(experiments.slow_cores), slowdown(experiments.generic)))
    assert(slowdown(runs, fio.PATTERNS) > 1, system .. " costs nothing")
  end
end)
