-- Smaller drives of the kind of `tlc-plain`, and what the scenarios for them share.

local drives = { FAMILY = { "tlc-plain", "tlc-encrypted", "tlc-fessd" }, IS_FULL_SIZE = os.getenv("COFFER_PAPER_SIZE") }

-- Each table of settings overrides those before it. Their names lack the leading "ssd.".
function drives.settings(...)
  local set = {}
  for _, each in ipairs { ... } do
    for name, value in pairs(each) do set["ssd." .. name] = value end
  end
  return set
end

-- Two dies, whose blocks have three word lines of twelve pages. It collects and folds all the time.
drives.TINY = {
  capacity = "6MiB", ["ftl.spare"] = 0.6, ["ftl.slc_cache"] = 0.1, ["buffer.size"] = "96KiB", cores = 3,
  ["buffer.idle_after"] = "2ms", ["nand.channels"] = 2, ["nand.dies"] = 1, ["nand.planes"] = 2,
  ["nand.page_size"] = "8KiB", ["nand.pages_per_block"] = 9,
}

-- Four dies of two planes, with blocks of 1.5 MiB.
drives.SMALL = {
  capacity = "1GiB", ["ftl.spare"] = 0.15, ["buffer.size"] = "1MiB", ["buffer.idle_after"] = "2ms",
  ["nand.channels"] = 2, ["nand.dies"] = 2, ["nand.planes"] = 2, ["nand.pages_per_block"] = 48,
}

-- Runs a job by itself in the measured phase, and returns its requests and its megabytes in a second.
function drives.fio(job)
  job.ioengine, job.direct = "libaio", true
  sim.measure()
  host.fio(job)
  local seconds = sim.stat "sim.time_ns" / 1e9
  return (sim.stat "io.reads" + sim.stat "io.writes") / seconds,
    (sim.stat "io.read_bytes" + sim.stat "io.write_bytes") / 1e6 / seconds
end

-- Every block is read, and the scoreboard knows what it should hold.
function drives.verify_all()
  sim.measure()
  for lba = 0, host.blocks() - 1, 8192 do host.read(lba, math.min(8192, host.blocks() - lba)) end
  expect.equal(sim.stat "io.verified_bytes", host.block_size() * host.blocks())
end

return drives
