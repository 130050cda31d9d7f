-- POSIX programs on LOaPP's persistent memory objects.

local rig = require "_rig"

local function entries() return tonumber(host.exec("pmo-map", "check")) end

rig.scenario {
  name = "threads fill a std::map in an object, which survives a power cut and which LOaPP hides",
  platforms = { "loapp-sp", "pmo-plain" },
  set = { ["host.harts"] = 3 },
  run = function(platform)
    host.exec("pmo-map", "create", 100)
    host.exec("pmo-map", "add", 4, 10)
    power.cut()
    local entry = string.pack("I8d", 7, math.sqrt(7))
    expect.equal(attacker.find("nvdimm", entry) ~= nil, platform == "pmo-plain")
    power.on()
    expect.equal(entries(), 40)
    expect.fails(function() host.exec("pmo-map", "add", 4, 30) end, "the object is full")
    assert(entries() >= 100)
  end,
}

rig.scenario {
  name = "a power cut while threads add to the map leaves it whole",
  run = function()
    host.exec("pmo-map", "create", 100)
    host.exec("pmo-map", "add", 2, 2)
    local _, outcomes = power.explore {
      one_in = os.getenv("COFFER_PAPER_SIZE") and 1 or 60,
      work = function() host.exec("pmo-map", "add", 3, 2) end,
      check = function()
        local count = entries()
        assert(4 <= count and count <= 10, count)
        return count > 4 and count < 10 and "some of the new entries" or "all or none"
      end,
    }
    assert(outcomes["some of the new entries"], "no cut came between two psyncs")
    expect.equal(entries(), 10)
  end,
}

rig.scenario {
  name = "threads store to an object and psync it at once",
  set = { ["host.harts"] = 4 },
  run = function()
    rig.exercise_with_passphrase("object")
    power.cut()
    power.on()
    expect.equal(pmo.attach("pages", rig.passphrase):load(0, #rig.NUMBERED_PAGES), rig.NUMBERED_PAGES)
  end,
}
