-- The cryptography that each design does, page by page.

tags { "paper", "nightly" }

local designs = require "_designs"

local papers = designs.papers
local claim = papers.claims("LOaPP", "Objects of 16 MiB and of 8 pages, with the kernel's counts of pages.")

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
  compare = function(results)
    local function pages(name)
      local found = results[name]
      return ("%d and %d"):format(found["session pmo.pages.decrypted"], found["session pmo.pages.encrypted"])
    end
    claim {
      claim = "Pages decrypted and encrypted to read one page of 16 MiB",
      published = "By its Table I", exact = "WED 4096 and 4096, BP 1 and 1, SP 1 and 0",
      verdict = papers.exactly("WED %s, BP %s, SP %s", pages("WED/Ip"), pages("BP/Ip"), pages("SP/Ip RAM")),
    }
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
      local found = results[name]
      return ("%d, %d, %d"):format(found["loads pmo.pages.decrypted"], found["psync pmo.pages.encrypted"],
        found["detach pmo.pages.encrypted"])
    end
    claim {
      claim = "Table I, with 3 pages of 8 touched and 2 changed: those decrypted, encrypted at psync, and at detach",
      published = "By its Table I", exact = "WED 8, 0, 8; BP 3, 0, 3; SP 3, 2, 0",
      verdict = papers.exactly("WED %s; BP %s; SP %s", pages("WED/Ip"), pages("BP/Ip"), pages("SP/Ip")),
    }
  end,
}
