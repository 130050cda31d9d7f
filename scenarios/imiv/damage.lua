-- How much is lost when something on the media is changed.

local victim = require "_victim"

local BASE = 64 << 30
local NEIGHBOURS = { 64, 4096, 32 << 10, 256 << 10, 16 << 20, 1 << 30, 64 << 30 }

-- Writes a line at BASE and at each distance from it, has `damage` done while the power is off, and returns the least
-- distance at which a line can still be read.
local function nearest_readable(damage)
  local data = sim.random(64)
  victim.write(BASE, data)
  for _, distance in ipairs(NEIGHBOURS) do victim.write(BASE + distance, data) end
  power.cut()
  damage(attacker.locate(BASE))
  power.on()
  expect.equal(victim.verdict(BASE, data), "caught")
  local nearest
  for _, distance in ipairs(NEIGHBOURS) do
    local verdict = victim.verdict(BASE + distance, data)
    nearest = nearest or verdict == "harmless" and distance
    expect.equal(verdict, nearest and "harmless" or "caught")
  end
  sim.metric("nearest line still readable (bytes away)", nearest)
  return nearest
end

local TREES = { "nvm-bmt", "nvm-plp", "nvm-triad", "nvm-promt", "nvm-sbmf", "imiv-serial", "imiv" }

scenario {
  name = "a changed MAC costs one line",
  platforms = TREES,
  run = function() expect.equal(nearest_readable(function(places) attacker.flip("nvdimm", places.mac) end), 64) end,
}

scenario {
  name = "a changed counter costs one page, unless the tree was rebuilt from it",
  platforms = TREES,
  run = function(platform)
    local lost = nearest_readable(function(places) attacker.flip("nvdimm", places.counters + 63) end)
    expect.equal(lost, platform == "nvm-sbmf" and 1 << 30 or 4096)
  end,
}

scenario {
  name = "a changed tree node costs what lies under it, or under the root's branch if the tree was rebuilt from it",
  platforms = { "nvm-bmt", "nvm-triad", "imiv" },
  run = function(platform)
    local lost = nearest_readable(function(places) attacker.flip("nvdimm", places.tree[2]) end)
    expect.equal(lost, platform == "nvm-triad" and 64 << 30 or 256 << 10)
  end,
}

scenario {
  name = "a changed node of the upper levels, which the engine saves only at a cut, is found too",
  platforms = { "imiv" },
  run = function()
    expect.equal(nearest_readable(function(places) attacker.flip("nvdimm", places.tree[7]) end), 64 << 30)
  end,
}

scenario {
  name = "a hot page cannot be rolled back by wiping the hot tree",
  platforms = { "nvm-promt" },
  run = function()
    local old = sim.random(64)
    for _ = 1, 3 do victim.write(BASE, old) end
    local put_back = victim.copy_of(BASE)
    victim.write(BASE, sim.random(64))
    expect.equal(sim.stat("nvm.hot_tree.promotions"), 1)
    power.cut()
    put_back(BASE)
    attacker.write("nvdimm", attacker.locate(BASE).dump - (8 << 20), string.rep("\0", 8 << 20))
    power.on()
    expect.equal(victim.verdict(BASE, ""), "caught")
  end,
}
