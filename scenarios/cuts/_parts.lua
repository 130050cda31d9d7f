-- The parts of a mixed workload. Each prepares its device, and returns some of:
--
--   step(round)  a little work
--   finish()     the last of the work, and assertions that all of it went where it was meant to
--   recover()    what software does first after a cut, which a second cut may interrupt
--   check()      what a cut may leave. It also writes, which would repeat a pad if a counter had gone back.

local parts = {}

local PAGE, KEY = 4096, "open sesame"

local function happened(statistic, least)
  assert(sim.stat(statistic) >= (least or 1), ("the work has too few %s: %d"):format(statistic, sim.stat(statistic)))
end

-- A value that changes atomically: a cut leaves the last that was acknowledged, or the one on its way.
local function atomic(name, first)
  local value, acknowledged, begun = {}, first, first

  function value.change(to, how)
    begun = to
    how(to)
    acknowledged = to
  end

  function value.check(found)
    if found ~= begun then expect.equal(found, acknowledged, name) end
  end

  return value
end

-- Writes of all alignments, zeros, trims and flushes, several at a time, on a drive that is full. The scoreboard knows
-- what each block may hold.
function parts.drive()
  local function submit()
    local blocks, kind = math.random(1, 12), math.random(8)
    local lba = math.random(0, (math.random(2) == 1 and 32 or host.blocks()) - blocks)
    if kind == 1 then return host.trim(lba, blocks) end
    if kind == 2 then return host.submit { opcode = "write_zeroes", lba = lba, blocks = blocks } end
    host.submit { opcode = "write", lba = lba, data = sim.random(512 * blocks), fua = kind == 3 }
  end

  local function step(round)
    host.wait()
    if round % 3 == 0 then host.flush() end
    for _ = 1, 4 do submit() end
  end

  local function read(blocks)
    local before = sim.stat("io.verified_bytes")
    host.read(0, blocks)
    expect.equal(sim.stat("io.verified_bytes") - before, 512 * blocks, "bytes that the scoreboard vouches for")
  end

  host.write(0, sim.random(512 * host.blocks()))
  local erased = sim.stat("ssd.nand.erases")
  while sim.stat("ssd.nand.erases") < erased + 16 do step(1) end
  host.wait()
  host.flush()

  return {
    step = step,
    finish = function()
      host.wait()
      host.shut_down()
      happened("ssd.nand.erases", 3)
      if pcall(sim.parameter, "dshield.versions") then
        happened("dshield.cmac_cache.misses")
        happened("dshield.metadata.writes")
      end
    end,
    check = function()
      read(host.blocks())
      host.write(4, sim.random(4096))
      read(16)
    end,
  }
end

-- Lines in more pages than the caches of metadata hold, and one whose minor counter is about to overflow. They lie in
-- the upper half of the memory, out of a small file system's way.
function parts.lines()
  local PAGES, OVERFLOW = 24, 128
  local function place(index) return pmem.size() // PAGE // 2 * PAGE + index * (pmem.size() // PAGE // 61) * PAGE end
  local hot, values, turn = place(0), {}, 0

  local function write(offset)
    values[offset] = values[offset] or atomic(("the word at offset 0x%x"):format(offset), ("\0"):rep(8))
    values[offset].change(sim.random(8), function(word)
      pmem.store(offset, word)
      pmem.evict(offset, #word)
    end)
  end

  for index = 1, PAGES do write(place(index)) end
  write(hot + 64)
  pmem.traffic { offsets = { hot }, count = OVERFLOW - 5, writes = 1 }
  values[hot] = atomic("the word that is written most", pmem.load(hot, 8))

  return {
    step = function()
      write(hot)
      write(hot)
      for _ = 1, 3 do
        turn = turn % PAGES + 1
        write(place(turn))
      end
    end,
    finish = function()
      if sim.parameter("nvm.protection") == "none" then return end
      happened("nvm.reencryptions")
      happened("nvm.counter_cache.misses") -- Of pages that had all been written since the boot
      if sim.parameter("nvm.protection") ~= "macs" then happened("nvm.tree_cache.misses") end
    end,
    check = function()
      for offset, value in pairs(values) do value.check(pmem.load(offset, 8)) end
      write(hot)
      write(place(math.max(turn, 1)))
    end,
  }
end

-- A file that is replaced by renaming another over it, and a word that is stored through a mapping.
function parts.files()
  local contents, word = atomic("/data", "first"), atomic("/mapped", ("\0"):rep(8))
  file.write("/data", 0, "first", KEY)
  local mapped = file.open("/mapped", KEY)
  mapped:truncate(8)

  local function store()
    word.change(sim.random(8), function(bytes)
      mapped:store(0, bytes)
      mapped:persist(0, #bytes)
    end)
  end

  local has_engine = sim.parameter("nvm.files.encryption") == "fsencr"
  for _ = 1, has_engine and 126 or 1 do store() end

  return {
    step = function(round)
      store()
      if round % 4 ~= 1 then return end
      local bytes = sim.random(math.random(100, 300))
      file.write("/draft", 0, bytes, KEY)
      contents.change(bytes, function() file.rename("/draft", "/data") end)
    end,
    finish = function()
      if not has_engine then return end
      happened("nvm.files.shreds")
      happened("nvm.reencryptions", 2) -- The file's line, as well as that of `parts.lines`
    end,
    recover = function() file.list("/") end,
    check = function()
      file.check()
      contents.check(file.read("/data", 0, PAGE, KEY))
      word.check(file.read("/mapped", 0, 8, KEY))
      file.write("/mapped", 0, sim.random(8), KEY)
    end,
  }
end

-- An object of two pages, which each psync changes together.
function parts.objects()
  local SIZE = 2 * PAGE
  local contents = atomic("the object", ("\0"):rep(SIZE))
  pmo.create("object", SIZE, KEY)
  local object = pmo.attach("object", KEY)

  return {
    step = function(round)
      if round % 4 ~= 1 then return end
      contents.change(sim.random(SIZE), function(bytes)
        object:store(0, bytes)
        object:psync()
      end)
    end,
    finish = function()
      object:store(0, "never synchronised")
      object:detach()
      happened("pmo.psyncs")
    end,
    recover = function() object = pmo.attach("object", KEY) end,
    check = function() contents.check(object:load(0, SIZE)) end,
  }
end

-- Explores `rounds` of the named parts together. `plan` has any further fields of power.explore.
function parts.explore(names, rounds, plan)
  local chosen = {}
  for index, name in ipairs(names) do chosen[index] = parts[name]() end
  local function all(action, ...)
    for _, part in ipairs(chosen) do
      if part[action] then part[action](...) end
    end
  end

  sim.measure()
  function plan.work()
    for round = 1, rounds do all("step", round) end
    all("finish")
  end
  function plan.recover() all("recover") end
  function plan.check() all("check") end
  return power.explore(plan)
end

return parts
