-- Attacks on objects at rest, and what a cut exposes. pmo-plain is the control, and so are the designs without tags.

tags { "nightly" }

local designs = require "_designs"

local PAGE = 4096
local read, write = designs.read, designs.write

local function page_of(text) return (text .. string.rep(".", 64 - #text)):rep(PAGE // 64) end
local OLD, NEW, OTHER = page_of("Pay Eve 100 gold"), page_of("Pay Eve nothing"), page_of("Pay Eve all")
local FAR = 16 * PAGE -- Under another node of the tree

local function make(name)
  pmo.create(name, FAR + PAGE, "key")
  write(name, 0, OLD .. OTHER)
  write(name, FAR, OTHER)
end

-- Copies a page as it is stored, with its record and its tag, and returns what writes that over another.
local function copy_of(from)
  local parts = {}
  for part, size in pairs { primary = PAGE, record = 8, tag = 16 } do
    parts[part] = attacker.read("nvdimm", from[part], size)
  end
  return function(to)
    for part, bytes in pairs(parts) do attacker.write("nvdimm", to[part], bytes) end
  end
end

-- `mount` is called while page 0 holds OLD, and returns what is done with the power off once it holds NEW. Without
-- tags, the page then reads as something else: as `wanted`, if it is not encrypted.
local function attack(name, wanted, mount)
  designs.scenario {
    name = name,
    names = { "NEDI", "SP", "WED/Ip", "BP/Ip", "BP/Id", "SP/Ip RAM", "SP/Id" },
    run = function(design)
      make("a")
      local places = pmo.locate("a", 0)
      local meddle = mount(places)
      write("a", 0, NEW)
      power.cut()
      meddle()
      power.on()

      local object = pmo.attach("a", "key")
      if design.integrity == "none" then
        local found = object:load(0, PAGE)
        assert(found ~= NEW and (design.name ~= "NEDI" or found == wanted))
      else
        for _ = 1, 2 do expect.fails(function() object:load(0, 1) end, "fails its integrity check") end
      end
      expect.equal(object:load(FAR, PAGE), OTHER, "a page that was left alone")
      object:detach()
    end,
  }
end

attack("an edited page", "Q" .. NEW:sub(2), function(places)
  return function() attacker.flip("nvdimm", places.primary) end
end)

attack("a page that is swapped for another of the object", OTHER, function(places)
  local put = copy_of(pmo.locate("a", PAGE))
  return function() put(places) end
end)

attack("a page that is swapped for the same of another object", OLD, function(places)
  make("b")
  local put = copy_of(pmo.locate("b", 0))
  return function() put(places) end
end)

attack("a page that is rolled back", OLD, function(places)
  local put = copy_of(places)
  return function() put(places) end
end)

attack("a page that is said never to have been written", string.rep("\0", PAGE), function(places)
  return function()
    attacker.write("nvdimm", places.record, string.rep("\0", 8))
    attacker.write("nvdimm", places.tag, string.rep("\0", 16))
  end
end)

-- The header lies before the first page's record, and its fourth word says that the object is in use.
attack("an edited page of a clean object, which is said to have been cut before it got its tag", "Q" .. NEW:sub(2),
  function(places)
    return function()
      attacker.flip("nvdimm", places.primary)
      attacker.flip("nvdimm", places.record, { bits = 0x80 })
      attacker.flip("nvdimm", places.record - 64 + 24)
    end
  end)

designs.scenario {
  name = "an edit after a cut between psync and detach",
  names = { "BP/Ip", "BP/Id", "SP/Ip RAM", "SP/Id RAM" },
  run = function(design)
    make("a")
    local changed, unchanged = pmo.locate("a", 0).primary, pmo.locate("a", PAGE).primary
    local object = pmo.attach("a", "key")
    object:load(PAGE, 1)
    object:store(0, NEW)
    object:psync()
    power.cut()
    attacker.flip("nvdimm", changed)
    attacker.flip("nvdimm", unchanged)
    power.on()

    pmo.attach("a", "key")
    power.cycle() -- Which must not lose the report.
    object = pmo.attach("a", "key")
    expect.fails(function() object:load(PAGE, 1) end, "fails its integrity check")
    local accepted, found = pcall(object.load, object, 0, PAGE)
    assert(found ~= NEW)
    expect.equal({ accepted, object.unverified }, design.integrity == "detach" and { true, 1 } or { false, 0 })
  end,
}

designs.scenario {
  name = "such an edit is not accepted in silence if the object is said to be clean",
  names = { "SP/Id RAM" },
  run = function()
    make("a")
    local places, object = pmo.locate("a", 0), pmo.attach("a", "key")
    object:store(0, NEW)
    object:psync()
    power.cut()
    attacker.flip("nvdimm", places.primary)
    attacker.flip("nvdimm", places.record - 64 + 24)
    power.on()
    object = pmo.attach("a", "key")
    expect.equal(object.unverified, 0)
    expect.fails(function() object:load(0, 1) end, "fails its integrity check")
  end,
}

designs.scenario {
  name = "an edit among tags that were never written is caught before anything is stored there",
  names = { "SP/Ip RAM" },
  run = function()
    pmo.create("a", 2 * FAR, "key")
    local tag = pmo.locate("a", FAR + PAGE).tag
    power.cut()
    attacker.flip("nvdimm", tag)
    power.on()
    expect.fails(function() write("a", FAR, NEW) end, "fails its integrity check")
  end,
}

designs.scenario {
  name = "a wrong key",
  names = { "NEDI", "WED/Ip", "BP", "SP/Ip RAM" },
  run = function(design)
    make("a")
    sim.measure()
    local ok, result = pcall(pmo.attach, "a", "guess")
    if design.name == "NEDI" then return expect.equal(result:load(0, PAGE), OLD) end
    assert(not ok and result:find("wrong passphrase"), result)
    power.cut()
    expect.equal(sim.stat("nvm.writes"), 0)
    power.on()
    expect.equal(read("a", 0, PAGE), OLD)
  end,
}

-- Of 8 pages, 4 have been touched, 2 of those synced, and one changed again. Each has its own text.
local STAGES = { "detached", "cut", "booted", "attached", "destroyed" }
local EXPOSED = {
  NEDI = { 8, 8, 8, 8, 8 }, WED = { 0, 8, 8, 0, 0 }, BP = { 0, 4, 4, 0, 0 }, SP = { 0, 4, 0, 0, 0 },
  RAM = { 0, 0, 0, 0, 0 },
}

designs.scenario {
  name = "pages in plaintext",
  names = { "NEDI", "WED/Ip", "BP/Ip", "BP/Id", "SP/Ip", "SP/Id", "SP/Ip RAM", "SP/Id RAM" },
  run = function(design)
    local function text(page) return ("Secret on page %d."):format(page) end
    local found = {}
    local function search()
      local count = 0
      for page = 0, 7 do count = count + (attacker.find("nvdimm", text(page)) and 1 or 0) end
      table.insert(found, count)
      sim.metric(STAGES[#found], count, { listed = false })
    end
    local function use_and_cut()
      local object = pmo.attach("a", "key")
      object:load(0, 4 * PAGE)
      object:store(PAGE - 1, "!!")
      object:psync()
      object:store(0, "?")
      pmem.persist(pmo.locate("a", 0).primary, 3 * 8 * PAGE) -- As if all its lines were evicted
      power.cut()
    end

    pmo.create("a", 8 * PAGE, "key")
    for page = 0, 7 do write("a", page * PAGE, page_of(text(page))) end
    search()
    use_and_cut()
    search()
    power.on()
    file.check()
    search()
    read("a", 7 * PAGE, 1)
    search()
    use_and_cut()
    power.on()
    pmo.destroy("a")
    search()
    expect.equal(found, EXPOSED[design.name:match("RAM") or design.name:match("^%u+")])
  end,
  compare = function(results)
    local row = report.table {
      title = "Pages of 8 that a thief finds in plaintext, when 4 had been touched", columns = STAGES,
    }
    for _, design in ipairs(designs.ALL) do
      local metrics = results[design.name]
      if metrics then row(design.name, function(stage) return ("%d"):format(metrics[stage]) end) end
    end
  end,
}

designs.scenario {
  name = "a detached object leaves no plaintext in RAM",
  names = { "SP/Ip RAM" },
  run = function()
    host.exec("pmo-list", "create", 600)
    host.exec("pmo-list", "add", 1)
    local object = pmo.attach("pmo-list", "benchmark")
    -- Loading all of it pushes the first page out of the caches, and its text passes through no buffer of the bench's.
    for offset = 0, object.size - 1, PAGE do object:load(offset, 1) end
    assert(attacker.find("ram", "This is node number 1."), "the control")
    object:detach()
    expect.equal(attacker.find("ram", "This is node number 1."), nil)
  end,
}
