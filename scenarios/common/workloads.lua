-- Each sample trace and job file replays with every byte that it reads verified.

local samples = {
  ["database.blkparse"] = {},
  ["database.disksim"] = { format = "disksim" },
  ["database.iolog2"] = {},
  ["database.iolog3"] = {},
  ["database.mqsim"] = { format = "mqsim" },
  ["database.msr.csv"] = {},
  ["database.spc"] = {},
  ["log-and-lookup.fio"] = {},
  ["random-mix.fio"] = {},
}

for file, options in pairs(samples) do
  scenario {
    name = "replay of " .. file,
    run = function()
      local result = host.replay("../samples/" .. file, options)
      assert(result["io.reads"] + result["io.writes"] > 0, "nothing was replayed")
      expect.equal(result["io.verified_bytes"], result["io.read_bytes"])
    end,
  }
end

scenario {
  name = "blocks that a job reads first are prefilled, but stored ones are left alone",
  run = function()
    local kept = sim.random(1024)
    host.write(9, kept)
    sim.measure()
    host.fio { rw = "read", bs = "4k", size = "256k" }
    expect.equal(sim.stat("ssd.nand.reads"), 64, "every read reaches the flash")
    expect.equal(sim.stat("io.writes"), 0, "the prefill is not measured")
    expect.equal(host.read(9, 2), kept)
  end,
}
