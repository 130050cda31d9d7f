-- How many cut points a CPU second buys: time `coffer run scenarios/cuts/_benchmark.lua -j 1`, and divide.

scenario {
  name = "every cut point of 200 writes",
  platforms = { "fessd" },
  set = { ["ssd.capacity"] = "16MiB" },
  run = function()
    local latest = 0
    power.explore {
      work = function()
        for _ = 1, 200 do
          latest = 8 * math.random(0, host.blocks() // 8 - 1)
          host.write(latest, sim.random(4096))
        end
        sim.wait("100ms")
      end,
      check = function() host.read(latest, 8) end,
    }
  end,
}
