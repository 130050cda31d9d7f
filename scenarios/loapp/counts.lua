-- The cryptography that each design does, page by page.

tags { "paper", "nightly" }

local designs = require "_designs"

local papers = designs.papers
local claim = papers.structure("LOaPP", "An object of 8 pages, of which a session touches 3 and changes 2")

local PAGE = 4096

-- Records and returns the pages that `work` has decrypted, encrypted and tagged.
local function counted(label, work)
  sim.measure()
  work()
  designs.record(label, "pmo.pages.decrypted", "pmo.pages.encrypted")
  return { sim.stat("pmo.pages.decrypted"), sim.stat("pmo.pages.encrypted"), sim.stat("pmo.pages.tagged") }
end

designs.scenario {
  name = "attaching 16 MiB and reading one page",
  names = { "WED/Ip", "BP/Ip", "SP/Ip RAM" },
  run = function(design)
    pmo.create("large", "16MiB", "key")
    designs.write("large", 1000 * PAGE, "here")
    local expected = { ["WED/Ip"] = { 4096, 4096, 4096 }, ["BP/Ip"] = { 1, 1, 1 }, ["SP/Ip RAM"] = { 1, 0, 1 } }
    expect.equal(counted("session", function() expect.equal(designs.read("large", 1000 * PAGE, 4), "here") end),
      expected[design.name])

    -- The kernel counts for itself, so the cores and the memory are asked too: AES takes 20 instructions a block.
    local transformed = expected[design.name][1] + expected[design.name][2]
    assert(sim.stat("host.instructions") > transformed * 256 * 20)
    assert(sim.stat("host.instructions") < transformed * 256 * 200 + 100000)
    expect.equal(sim.stat("nvm.writes") == 0, design.name == "SP/Ip RAM")
  end,
}

-- Of 8 pages, 3 are read, and 2 of those changed twice: for the loads, each psync, and the detach.
local EXPECTED = {
  ["NEDI"] = { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0 } },
  ["WED"] = { { 8, 0, 0 }, { 0, 0, 0 }, { 0, 8, 0 } },
  ["WED/Ip"] = { { 8, 0, 8 }, { 0, 0, 8 }, { 0, 8, 0 } },
  ["BP"] = { { 3, 0, 0 }, { 0, 0, 0 }, { 0, 3, 0 } },
  ["BP/Ip"] = { { 3, 0, 3 }, { 0, 0, 2 }, { 0, 3, 0 } },
  ["BP/Id"] = { { 3, 0, 3 }, { 0, 0, 0 }, { 0, 3, 2 } },
  ["SP"] = { { 3, 0, 0 }, { 0, 2, 0 }, { 0, 0, 0 } },
  ["SP/Ip"] = { { 3, 0, 3 }, { 0, 2, 2 }, { 0, 0, 0 } },
  ["SP/Id"] = { { 3, 0, 3 }, { 0, 2, 0 }, { 0, 0, 2 } },
}

designs.scenario {
  name = "Table I",
  tags = { "smoke" },
  run = function(design)
    pmo.create("small", 8 * PAGE, "key")
    designs.write("small", 0, sim.random(8 * PAGE))
    local expected, object = EXPECTED[design.name:gsub(" RAM.*", "")], nil
    expect.equal(counted("loads", function()
      object = pmo.attach("small", "key")
      object:load(PAGE, 3 * PAGE)
    end), expected[1], "loads")
    for _ = 1, 2 do
      object:store(2 * PAGE - 1, "ab")
      expect.equal(counted("psync", function() object:psync() end), expected[2], "psync")
    end
    expect.equal(counted("detach", function() object:detach() end), expected[3], "detach")
  end,
  compare = function(results)
    local function pages(name)
      local function which(count)
        return ({ [0] = "none", [2] = "changed", [3] = "touched", [8] = "all" })[count] or count
      end
      local found = results[name]
      return ("%s, %s, %s"):format(which(found["loads pmo.pages.decrypted"]), which(found["psync pmo.pages.encrypted"]),
        which(found["detach pmo.pages.encrypted"]))
    end
    claim {
      claim = "Table I: the pages that are decrypted, encrypted at psync, and encrypted at detach",
      published = "WED all, none, all; BP touched, none, touched; SP touched, changed, none",
      verdict = papers.exactly("WED %s; BP %s; SP %s", pages("WED/Ip"), pages("BP/Ip"), pages("SP/Ip")),
    }
  end,
}
