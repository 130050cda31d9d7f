-- A platform at the papers' capacities, up to its first request. Persistent memory has 512 GiB by default.

scenario {
  name = "the first write to a drive",
  needs = "drive",
  set = { ["ssd.capacity"] = "512GB" },
  run = function() host.write(0, sim.random(4096)) end,
}

scenario {
  name = "the first store to persistent memory",
  needs = "pmem",
  run = function()
    pmem.store(0, sim.random(64))
    pmem.persist(0, 64)
  end,
}
