-- Power cuts at every point: a sample of them in the regression suite, and all with COFFER_PAPER_SIZE.

tags { "nightly" }

local designs = require "_designs"

local PAGE = 4096
local SIZE = 3 * PAGE

local function one_in(count) return designs.FULL_SIZE and 1 or count end
local function contents(first, second, third) return first:rep(PAGE) .. second:rep(PAGE) .. third:rep(PAGE) end

-- The last page has never been written at first.
local VERSIONS = { contents("a", "b", "\0"), contents("c", "b", "d"), contents("e", "f", "d") }

local function is_exposed()
  for letter in ("abcdefg"):gmatch(".") do
    if attacker.find("nvdimm", letter:rep(64)) then return true end
  end
  return false
end

local function explore(design, rarity, cuts_again)
  pmo.create("a", SIZE, "key")
  designs.write("a", 0, VERSIONS[1]:sub(1, 2 * PAGE))
  local completed, begun = 1, 1
  local function psync(object)
    begun = begun + 1
    object:psync()
    completed = begun
  end

  local points, outcomes = power.explore {
    one_in = one_in(rarity),
    work = function()
      local object = pmo.attach("a", "key")
      object:store(0, ("c"):rep(PAGE))
      object:store(2 * PAGE, ("d"):rep(PAGE))
      psync(object)
      object:store(0, VERSIONS[3]:sub(1, 2 * PAGE))
      psync(object)
      object:store(PAGE, ("g"):rep(PAGE))
      object:detach()
    end,
    check = function()
      if design.name:find("RAM") then assert(not is_exposed(), "the cut left plaintext") end
      local again = false
      if cuts_again then
        power.cut_at { change = sim.now() % 100 + 1 }
        again = not pcall(designs.read, "a", 0, SIZE)
        power.cycle()
      end
      local found = designs.read("a", 0, SIZE)
      assert(found == VERSIONS[completed] or found == VERSIONS[begun], "it is at no psync that it may be at")
      assert(design.name == "NEDI" or not is_exposed(), "recovery left plaintext")
      file.check()
      return again and "cut again" or found == VERSIONS[completed] and "completed" or "in progress"
    end,
  }
  assert(points > 3 and outcomes[cuts_again and "cut again" or "completed"])
  assert(cuts_again or not designs.FULL_SIZE or outcomes["in progress"])
end

designs.scenario {
  name = "a cut leaves the last psync, or the one in progress",
  run = function(design) explore(design, 40) end,
}

designs.scenario {
  name = "so does another cut in the recovery",
  names = { "WED/Ip", "BP/Id", "SP/Id" },
  run = function(design) explore(design, 80, true) end,
}

designs.scenario {
  name = "so does a cut when dirty lines have been evicted",
  names = { "BP/Id", "SP/Id" },
  set = { ["host.cache.l1.size"] = "4KiB", ["host.cache.l2.size"] = "4KiB", ["host.cache.l3.size"] = "8KiB" },
  run = function(design) explore(design, 150) end,
}

for _, persistency in ipairs { { "host.persistency", "strict" }, { "host.eadr", true } } do
  designs.scenario {
    name = "so does a cut with " .. table.concat({ persistency[1], tostring(persistency[2]) }, "="),
    names = { "BP/Ip", "SP/Ip RAM" },
    set = { [persistency[1]] = persistency[2] },
    run = function(design) explore(design, 500) end,
  }
end

designs.scenario {
  name = "a cut leaves an object whole or gone, as it is created and destroyed",
  names = { "WED/Ip", "SP/Ip RAM" },
  run = function()
    pmo.create("old", PAGE, "key")
    designs.write("old", 0, ("a"):rep(PAGE))
    pmo.attach("old", "key"):load(0, 1)
    power.cycle()
    file.check()
    local _, outcomes = power.explore {
      one_in = one_in(15),
      work = function()
        pmo.destroy("old")
        pmo.create("new", PAGE, "key")
      end,
      check = function()
        local has_old, old = pcall(designs.read, "old", 0, PAGE)
        local has_new, new = pcall(designs.read, "new", 0, PAGE)
        assert(has_old and old == ("a"):rep(PAGE) or old:find("no such object"), old)
        assert(has_new and new == ("\0"):rep(PAGE) or new:find("no such object"), new)
        assert(not is_exposed())
        expect.equal(file.check().objects, (has_old or has_new) and 1 or 0)
        return has_old and "old" or has_new and "new" or "neither"
      end,
    }
    assert(outcomes.neither and (not designs.FULL_SIZE or outcomes.old and outcomes.new))
  end,
}
