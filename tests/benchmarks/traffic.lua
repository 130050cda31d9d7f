-- Accesses to persistent memory, as the environment says.

scenario {
  name = "64-byte accesses",
  needs = "pmem",
  run = function()
    pmem.traffic {
      order = os.getenv("ORDER"), span = os.getenv("SPAN"),
      count = tonumber(os.getenv("COUNT")), writes = tonumber(os.getenv("WRITES")),
    }
  end,
}
