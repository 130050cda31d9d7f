-- Table I: what a thief who has the module can read with the keys of each row, by really decrypting its bytes.

tags { "nightly" }

local rig = require "_rig"
local thief = require "_thief"

local ROWS = { "no key", "the memory's key", "and one file's", "and every file's" }
local PAPER = { A = { false, true, true, true }, B = { false, false, true, true }, C = { false, false, false, true } }

scenario {
  name = "Table I",
  platforms = { "dax-memcrypt", "fsencr" },
  tags = { "paper", "smoke" },
  set = rig.small(),
  sweep = { ["host.files.one_key"] = { true, false } },
  run = function(platform)
    local system = platform == "dax-memcrypt" and "A" or sim.parameter("host.files.one_key") == "true" and "B" or "C"
    local page = rig.write_secret("/salary")
    file.write("/menu", 0, "Soup", "eve", rig.EVE)
    local memory, other = attacker.leak(), thief.key_of("/menu", "eve", rig.EVE)
    local own = thief.key_of("/salary", "alice", rig.ALICE)
    attacker.steal()

    local revealed = { { nil, {} }, { memory, {} }, { memory, { other } }, { memory, { other, own } } }
    for row, keys in ipairs(revealed) do
      local reads = thief.finds(rig.SECRET, page, keys[1], keys[2])
      sim.metric(ROWS[row], reads and 1 or 0, { listed = false })
      expect.equal(reads, PAPER[system][row], ROWS[row])
    end
  end,
  compare = function(runs)
    local one_key, many = table.unpack(rig.papers.points(runs, { 1, 2 }))
    local found = { A = many["dax-memcrypt"].metrics, B = one_key.fsencr.metrics, C = many.fsencr.metrics }
    local row = report.table {
      title = "FsEncr's Table I: whether the thief reads Alice's file", columns = { "A", "B", "C" },
    }
    for _, keys in ipairs(ROWS) do row(keys, function(name) return found[name][keys] == 1 and "yes" or "no" end) end
    local function needs(name)
      for _, keys in ipairs(ROWS) do
        if found[name][keys] == 1 then return keys end
      end
    end
    rig.papers.structure("FsEncr", "One file, which a thief decrypts from the module's bytes") {
      claim = "Table I: the keys that expose a file, with memory encryption alone, one key for all files, and FsEncr",
      published = "the memory's key; and one file's; and every file's",
      verdict = rig.papers.exactly("%s; %s; %s", needs("A"), needs("B"), needs("C")),
    }
  end,
}

scenario {
  name = "the memory's key shows no file's key, in the spill region or anywhere else",
  platforms = { "fsencr" },
  set = rig.small { ["nvdimm.capacity"] = "2MiB", ["nvm.files.spill.size"] = "4KiB" },
  run = function()
    local _, handle = rig.write_secret("/salary")
    file.open("/salary", "alice", rig.ALICE)
    local memory, key = attacker.leak(), attacker.leak(handle)
    local all = pmem.load(0, pmem.size())
    assert(all:find("salary", 1, true), "a file's name is under the memory's key alone")
    assert(not all:find(key, 1, true))

    -- The control: these are the lines of the region, and the memory's key does open them, as far as their nonces.
    local nonces = 0
    for offset = pmem.size(), pmem.size() + 4095, 64 do
      for _, text in ipairs(thief.candidates(offset, memory)) do
        assert(not text:find(key, 1, true))
        if string.unpack("<i8", text) >> 8 == 0 then nonces = nonces + 1 end
      end
    end
    expect.equal(nonces, 1)
  end,
}

scenario {
  name = "a page that is freed and used again never has the same file pad",
  platforms = { "fsencr" },
  set = rig.small { ["nvdimm.capacity"] = "2MiB" },
  run = function()
    local memory, seen, repeats = attacker.leak(), {}, 0
    local opened = file.open("/salary", "alice", rig.ALICE)
    for _ = 1, 12 do
      opened:truncate(0)
      opened:write(0, rig.SECRET:rep(64 * 64))
      local page = file.stat("/salary", rig.ALICE).pages[1]
      local under_file_pad = thief.candidates(page, memory)[2]
      assert(thief.finds(rig.SECRET, page, memory, { attacker.leak(file.stat("/salary", rig.ALICE).handle) }))
      assert(not seen[under_file_pad], "one plaintext gave one ciphertext twice")
      repeats = repeats + (seen[page] and 1 or 0)
      seen[page], seen[under_file_pad] = true, true
    end
    assert(repeats > 0, "no page was used twice")
  end,
}

scenario {
  name = "after a new key, the old one opens nothing",
  platforms = { "fsencr" },
  set = rig.small(),
  run = function()
    local page = rig.write_secret("/salary")
    local memory, old = attacker.leak(), thief.key_of("/salary", "alice", rig.ALICE)
    assert(thief.finds(rig.SECRET, page, memory, { old }))
    file.rekey("/salary", "alice", rig.ALICE)
    assert(not thief.finds(rig.SECRET, page, memory, { old }))
    assert(thief.finds(rig.SECRET, page, memory, { thief.key_of("/salary", "alice", rig.ALICE) }))
  end,
}
