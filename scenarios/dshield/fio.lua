-- Figures 13 and 17, by Debian's fio in the guest. The published values are those that the paper's text states, or that
-- follow from it. docs/dshield-inputs.md gives the reason for each input.

tags { "paper" }

local bare, fio, guest, study = require "_bare", require "_fio", require "_guest", require "_study"
local report_metadata, report_times = require "_fio_metadata", require "_fio_times"

local campaign = study.campaign(study.DIVISOR)
local SKEWED = fio.hitting(0.43)
local LONG = 4 -- 512K requests, over 128K

local function in_guest(jobs, layer, append)
  local boot = guest.install(fio.image(study.DIVISOR), layer)
  fio.run(function() return boot(append) end, jobs)
end

-- Adds the patterns to `jobs`, as short as they can be. dm-integrity is steady only over many fillings of its journal,
-- and Pro's random patterns not at all, as its cache in RAM is still filling.
local function sequential(system, jobs)
  return fio.jobs(fio.SEQUENTIAL, { is_sample = system ~= "dm-integrity" }, jobs)
end
local function random(system, jobs, times)
  local is_sample = system ~= "dm-integrity" and system ~= "dshield-pro"
  return fio.jobs(fio.RANDOM, { distribution = SKEWED, is_sample = is_sample, times = times }, jobs)
end

-- Where a boot has put things in memory moves the cores' time for a request by several percent, which matters beside
-- what the hardware costs.
local boots = {}
local main = campaign:declare {
  name = "six fio patterns", systems = study.HARDWARE, sound = study.HARDWARE, sweep = study.TWO_BOOTS,
  points = boots,
  run = function(_, system)
    local jobs = random(system, sequential(system))
    if sim.platform() == "nvme-plain" or sim.platform() == "dshield" then
      fio.jobs({ "randread" }, { suffix = ", alone", distribution = SKEWED, threads = 1, is_sample = true }, jobs)
    end
    in_guest(jobs)
  end,
}
campaign:declare {
  name = "six fio patterns", systems = study.SOFTWARE, into = main,
  run = function(layer) in_guest(random(layer, sequential(layer)), layer) end,
}

-- Each experiment changes one thing.
local found = {}

found.long = campaign:declare {
  name = "fio's random patterns for longer", systems = { "dshield-pro" },
  run = function(_, system) in_guest(random(system, {}, LONG)) end,
}

found.other_jobs = campaign:declare {
  name = "fio with uniform places, more depth, or threads apart", systems = { "nvme-plain", "dshield", "dshield-hyb" },
  run = function()
    local jobs = fio.jobs(fio.RANDOM, { suffix = ", uniform", is_sample = true })
    fio.jobs(fio.RANDOM, { suffix = ", deep", distribution = SKEWED, depth = 8, is_sample = true }, jobs)
    in_guest(fio.jobs(fio.SEQUENTIAL, { suffix = ", apart", apart = true, is_sample = true }, jobs))
  end,
}

found.no_kernel = campaign:declare {
  name = "fio's random patterns with no kernel", systems = study.HARDWARE,
  run = function(_, system) bare.run(random(system)) end,
}

found.loading = campaign:declare {
  name = "fio's random patterns with no kernel, and with what is read loaded", systems = { "dshield", "dshield-hyb" },
  set = { ["host.load_reads"] = true }, run = function(_, system) bare.run(random(system)) end,
}

found.waiting = campaign:declare {
  name = "fio's reads waiting for their metadata", systems = { "dshield-hyb", "dshield-pro" },
  set = study.WAITING,
  run = function(_, system)
    local jobs = random(system)
    in_guest(system == "dshield-pro" and fio.jobs({ "randread" }, { suffix = ", uniform", times = LONG }, jobs) or jobs)
  end,
}

found.quick_cipher = campaign:declare {
  name = "fio with a cipher and a hash of 1 ns", systems = study.HARDWARE, set = study.QUICK_CIPHER,
  run = function(_, system) in_guest(random(system, sequential(system))) end,
}

found.whole_tree = campaign:declare {
  name = "fio with the whole tree on the chip", systems = { "dshield" },
  set = { ["dshield.tree_cache.size"] = "16MiB" },
  run = function()
    local jobs = fio.jobs({ "randread" }, { suffix = ", uniform" }) -- These bring the tree there.
    in_guest(fio.jobs(fio.RANDOM, { distribution = SKEWED, is_sample = true }, jobs))
  end,
}

found.no_instructions = campaign:declare {
  name = "fio with Linux's generic ciphers", systems = study.SOFTWARE,
  run = function(layer) in_guest(sequential(layer), layer, guest.without_instructions(layer)) end,
}

local function tabulate_boots()
  local row = report.table {
    title = "D-Shield's fio: time for a request on nvme-plain as published, in each boot", columns = fio.PATTERNS,
    unit = "us",
  }
  for index, run in ipairs(boots["nvme-plain-published"]) do
    row("boot " .. index, function(pattern) return run.metrics[pattern .. " ns"] / 1000 end)
  end
end

campaign:conclude(function()
  local scale = ("Debian's fio, at 1/%d of the paper's drive, I/O space and metadata caches. Random places "
    .. "follow `%s`, for the paper's 43%% of hits. The hardware's times are means of two boots.")
    :format(study.DIVISOR, SKEWED)
  local experiments = study.beside(main, found)
  report_times(scale, main, experiments)
  tabulate_boots()
  report_metadata(scale, main, experiments)

  local function cost(system) return study.overhead(main.published, system, fio.PATTERNS) end
  assert(cost "dshield" < cost "dm-crypt" and cost "dm-crypt" < cost "dm-integrity", "software costs too little")
  assert(study.overhead(main.sound, "dshield", { "randread, alone" }) > 0, "a lone read is faster with dshield")
  -- Che's approximation needs a cache of more than a few blocks for each thread.
  if study.DIVISOR <= 16 then
    expect.near(study.hits(main.published, "dshield", fio.RANDOM), 43, 3, "hits of random requests (%)")
  end
end)
