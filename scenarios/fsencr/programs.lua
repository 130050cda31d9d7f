-- The benchmarks themselves: they do what they say, survive cuts, and refuse what they cannot do.

tags { "nightly" }

local rig = require "_rig"

local PLATFORMS = { "dax-plain", "dax-swcrypt", "fsencr" }

local function entries(program) return tonumber(host.exec(program, "check")) end

scenario {
  name = "each store holds what was put in it, after a cut",
  platforms = PLATFORMS,
  set = rig.small(),
  run = function()
    for _, program in ipairs { "dax-btree", "dax-ctree", "dax-hashmap" } do
      host.exec(program, "create", 41, "value=200", "filled=0")
      expect.fails(function() host.exec(program, "readseq", 1) end, "has no value")
      host.exec(program, "fillseq", 11)
      power.cycle()
      expect.equal(entries(program), 11)
      host.exec(program, "fillseq", 41, "durable=0")
      for _, command in ipairs { "overwrite", "readseq", "readrandom", "ycsb" } do host.exec(program, command, 6) end
      power.cycle()
      expect.equal(entries(program), 41)
    end
  end,
}

scenario {
  name = "a store that two threads fill is whole after a cut at any point",
  platforms = PLATFORMS,
  set = rig.small { ["nvdimm.capacity"] = "4MiB" },
  run = function(platform)
    host.exec("dax-btree", "create", 20, "filled=0")
    local _, outcomes = power.explore {
      work = function() host.exec("dax-btree", "fillseq", 4) end,
      check = function() return tostring(entries("dax-btree")) end,
      one_in = os.getenv("COFFER_PAPER_SIZE") and 1 or platform == "dax-swcrypt" and 100 or 4,
    }
    assert(next(outcomes, (next(outcomes))), "every cut left as many entries")
    for count in pairs(outcomes) do assert(tonumber(count) <= 4) end
  end,
}

scenario {
  name = "the benchmarks refuse bad arguments and a missing file, and find damage",
  platforms = { "dax-plain" },
  set = rig.small(),
  run = function()
    expect.fails(function() host.exec("dax-btree") end, "usage: dax-btree create KEYS")
    expect.fails(function() host.exec("dax-btree", "create", 10, "value=12") end, "multiple of 8")
    expect.fails(function() host.exec("dax-micro", "dax-1", 10) end, "its file: no such file")
    host.exec("dax-micro", "create", 8)
    file.write("/dax-micro", 128, "\0", "benchmark")
    expect.fails(function() host.exec("dax-micro", "dax-2", 10) end, "the byte at 0x80 is 0, not 3")
  end,
}
