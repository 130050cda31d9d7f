-- The storage programs of docs/storage-programs.md.

tags { "nightly" }

local drive = require "_drive"
local reference = require "_graph"

local HARTS = { ["host.harts"] = 4 }
local PAGE_BLOCKS, RECORD_BLOCKS = 8, 2

local function refuses(message, ...)
  local arguments = { ... }
  expect.fails(function() host.exec(table.unpack(arguments)) end, message)
end

-- Runs the command with other bytes at the LBA, and then puts the sound ones back.
local function refuses_blocks(lba, bytes, message, ...)
  local sound = host.read(lba, #bytes // 512)
  host.write(lba, bytes)
  refuses(message, ...)
  host.write(lba, sound)
end

local function flipped(lba, offset)
  local block = host.read(lba, 1)
  return block:sub(1, offset) .. string.char(block:byte(offset + 1) ~ 0x80) .. block:sub(offset + 2)
end

-- Returns the number of updates.
local function run_mix(operations, ...)
  local reads, updates = host.exec("kv", "run", operations, ...):match("^(%d+) reads, (%d+) updates\n$")
  expect.equal(reads + updates, operations)
  return math.tointeger(updates)
end

-- The records follow the label and the index, which has a page for each 256 of them.
local function record_lba(records, key)
  return (1 + (records + 255) // 256) * PAGE_BLOCKS + (key - 1) * RECORD_BLOCKS
end

local function versions_on_drive(records)
  local bytes, versions, total = host.read(record_lba(records, 1), records * RECORD_BLOCKS), {}, 0
  for key = 1, records do
    local stored_key, version = string.unpack("<I4I4", bytes, (key - 1) * 1024 + 1)
    expect.equal(stored_key, key)
    versions[key], total = version, total + version
  end
  return versions, total
end

scenario {
  name = "kv: each update of the three mixes is on the drive after a power cut",
  needs = "drive",
  set = HARTS,
  run = function()
    host.exec("kv", "load", 99)
    power.cycle()
    local updates = run_mix(80, "reads=50") + run_mix(80, "reads=95", "seed=2")
    assert(updates > 0, "nothing was updated")
    sim.measure()
    expect.equal(run_mix(80, "reads=100"), 0)
    expect.equal(sim.stat("io.writes"), 0)
    power.cycle()
    expect.equal(select(2, versions_on_drive(99)), updates)
    expect.equal(host.exec("kv", "check"):match("^99 records, (%d+) updates"), tostring(updates))
  end,
}

scenario {
  name = "kv: threads that contend for a few pages leave what one thread leaves",
  needs = "drive",
  set = HARTS,
  run = function()
    local function outcome(threads)
      host.exec("kv", "load", 40)
      run_mix(80, threads)
      return host.exec("kv", "check", threads)
    end
    expect.equal(outcome("threads=4"), outcome("threads=1"))
  end,
}

scenario {
  name = "kv: the mixes and the keys' popularity are YCSB's",
  platforms = { "ssd-plain" },
  set = HARTS,
  run = function()
    local records, operations = 1024, 3000
    host.exec("kv", "load", records)
    expect.near(run_mix(operations, "reads=50"), 0.5 * operations, "5%")
    expect.near(run_mix(operations, "reads=95", "seed=2", "cache=512"), 0.05 * operations, "25%")
    local versions, total = versions_on_drive(records)
    table.sort(versions, function(a, b) return a > b end)
    -- Rank r takes r^-0.99 / 26.47 of the draws, and the long tail falls evenly on all keys.
    local drawn, due = 0, 0
    for rank = 1, 8 do
      drawn, due = drawn + versions[rank], due + total * (rank ^ -0.99 / 26.47 + 0.7 / records)
    end
    expect.near(drawn, due, "20%", "updates of the eight hottest keys")
  end,
}

scenario {
  name = "the page cache reads a page once if all fit, and overlaps the threads' misses if not",
  platforms = { "ssd-plain" },
  set = HARTS,
  run = function()
    host.exec("kv", "load", 512)
    sim.wait("50ms")
    local function measure(...)
      sim.measure()
      host.exec("kv", ...)
      return sim.stat("io.reads"), sim.stat("sim.time_ns")
    end
    expect.equal(measure("check", "cache=136"), 1 + 2 + 128)
    local _, alone = measure("run", 300, "reads=100", "threads=1")
    local _, together = measure("run", 300, "reads=100", "threads=4")
    assert(together < alone / 2, ("four threads take %.0f ns, and one %.0f"):format(together, alone))
  end,
}

-- Returns the values from vertex 0 on, and the sources.
local function run_kernel(...)
  local values, count, sources = {}, 0, {}
  for line in host.exec("graph", ...):gmatch("[^\n]+") do
    if line:find("^source") then table.insert(sources, math.tointeger(line:match("%d+"))) end
    if tonumber(line) then values[count], count = tonumber(line), count + 1 end
  end
  return values, sources
end

local function expect_fixed_point(values, places, expected, label)
  for vertex = 0, #expected do
    expect.near(values[vertex] / 2 ^ places, expected[vertex], 1e-6 * expected[vertex], label .. " of " .. vertex)
  end
end

local function compare_kernels(...)
  host.exec("graph", "generate", ...)
  power.cycle()
  local graph = reference.read()
  for _, kernel in ipairs { "bfs", "sssp", "cc" } do
    local values, sources = run_kernel(kernel, "print=1", "cache=8")
    expect.equal(values, (reference[kernel](graph, sources[1])), kernel)
  end
  local ranks = run_kernel("pagerank", "iterations=3", "print=1", "cache=8")
  expect_fixed_point(ranks, 56, reference.pagerank(graph, 3), "rank")
  local centrality, sources = run_kernel("bc", "sources=2", "print=1", "cache=8")
  expect.equal(#sources, 2)
  expect_fixed_point(centrality, 32, reference.bc(graph, sources), "centrality")
end

scenario {
  name = "graph: the kernels agree with the textbook's, through a cache of half the graph",
  needs = "drive",
  set = HARTS,
  run = function() compare_kernels(8) end,
}

scenario {
  name = "graph: they agree on a sparse graph too, with long paths and many components",
  platforms = { "ssd-plain" },
  set = HARTS,
  run = function() compare_kernels(9, "degree=1", "seed=5") end,
}

scenario {
  name = "graph: a result depends on the seeds, and not on the threads, the cache or the buckets",
  platforms = { "ssd-plain" },
  set = HARTS,
  run = function()
    host.exec("graph", "generate", 8)
    for kernel, option in pairs {
      bfs = "sources=2", sssp = "sources=2", cc = "verify=1", pagerank = "iterations=2", bc = "sources=2",
    } do
      expect.equal(host.exec("graph", kernel, option, "cache=8"),
        host.exec("graph", kernel, option, "cache=16", "threads=1"))
    end
    local printed = host.exec("graph", "sssp", "delta=1")
    expect.equal(host.exec("graph", "sssp", "delta=100000", "verify=0"), printed)
    assert(host.exec("graph", "sssp", "seed=2") ~= printed, "the source ignores its seed")
    host.exec("graph", "generate", 8, "seed=2")
    assert(host.exec("graph", "sssp") ~= printed, "the graph ignores its seed")
  end,
}

scenario {
  name = "graph: each edge is stored at both its ends, and the greatest hub has its share",
  platforms = { "ssd-plain" },
  run = function()
    host.exec("graph", "generate", 9)
    local graph, unmatched, degrees = reference.read(), {}, {}
    expect.equal({ graph.vertices, graph.arcs }, { 512, 512 * 32 })
    for vertex = 0, graph.vertices - 1 do
      table.insert(degrees, #graph[vertex])
      for _, arc in ipairs(graph[vertex]) do
        assert(arc.target ~= vertex and arc.weight >= 1 and arc.weight <= 255, "a loop, or a weight out of range")
        local edge = math.min(vertex, arc.target) << 32 | math.max(vertex, arc.target) << 8 | arc.weight
        local balance = (unmatched[edge] or 0) + (vertex < arc.target and 1 or -1)
        unmatched[edge] = balance ~= 0 and balance or nil
      end
    end
    expect.equal(unmatched, {})
    -- An end falls on the greatest hub with a chance of 0.57 + 0.19 for each bit; loops do not count.
    expect.near(math.max(table.unpack(degrees)), graph.arcs * (0.76 ^ 9 - 0.57 ^ 9) / (1 - 0.62 ^ 9), "10%")
  end,
}

scenario {
  name = "the programs find damaged, misplaced and stale blocks",
  needs = "drive",
  set = HARTS,
  run = function()
    host.exec("kv", "load", 16)
    local first, second = record_lba(16, 1), record_lba(16, 2)
    local loaded = host.read(first, 16 * RECORD_BLOCKS)
    run_mix(10, "reads=0")
    refuses_blocks(second + 1, flipped(second + 1, 511), "record of key 2 is damaged", "kv", "check")
    refuses_blocks(first, host.read(second, RECORD_BLOCKS), "key 1 is damaged", "kv", "run", 1000, "reads=100")
    refuses_blocks(first, loaded, "have 0 updates, of 10", "kv", "check")
    refuses_blocks(PAGE_BLOCKS, string.rep("\0", 4096), "the index has lost key", "kv", "check")
    refuses_blocks(0, flipped(0, 16), "holds no store", "kv", "check")
    host.exec("kv", "check")

    host.exec("graph", "generate", 7)
    local arcs = reference.read().arcs_lba
    refuses_blocks(PAGE_BLOCKS, flipped(PAGE_BLOCKS, 8), "rows are damaged", "graph", "bfs")
    refuses_blocks(arcs, flipped(arcs, 3), "arcs of vertex", "graph", "cc")
    refuses_blocks(arcs + 40, flipped(arcs + 40, 4), "arcs of vertex", "graph", "pagerank")
    host.exec("graph", "cc")
  end,
}

scenario {
  name = "a cut during a load leaves the old store, none or the new one",
  platforms = { "ssd-plain" },
  set = { ["host.harts"] = 4, ["ssd.capacity"] = "64MiB" },
  run = function()
    host.exec("kv", "load", 3)
    local _, outcomes = power.explore {
      work = function() host.exec("kv", "load", 5, "seed=2") end,
      check = function()
        local passed, printed = pcall(host.exec, "kv", "check")
        return assert(printed:match(passed and "^%d records" or "no store"), printed)
      end,
    }
    assert(outcomes["3 records"] and outcomes["no store"] and outcomes["5 records"], "an outcome never came")
  end,
}

scenario {
  name = "a read that fails on one thread ends them all",
  platforms = { "ssd-plain" },
  set = HARTS,
  run = function()
    host.exec("kv", "load", 16)
    drive.drain()
    local page = drive.stored(24)
    power.cycle()
    attacker.flip("flash", attacker.find("flash", page), { reseal = false })
    refuses("the read of 8 blocks at LBA 24 ended with status 0x281", "kv", "run", 1000, "reads=100")
  end,
}

scenario {
  name = "the programs refuse bad arguments and what does not fit, and lose nothing by it",
  needs = "drive",
  set = HARTS,
  run = function()
    refuses("holds no store", "kv", "run", 1)
    host.exec("kv", "load", 1)
    local checked = host.exec("kv", "check")
    refuses("holds no graph", "graph", "bfs")
    refuses("status 2: usage: kv load RECORDS [seed=N]", "kv")
    refuses("usage: graph generate", "graph", "triangles")
    refuses("usage: kv run OPERATIONS", "kv", "run")
    refuses("RECORDS must be from 1 to 1073741824, not '0'", "kv", "load", 0)
    refuses("reads must be from 0 to 100, not '5%'", "kv", "run", 1, "reads=5%")
    refuses("unknown option 'sources=2'", "graph", "cc", "sources=2")
    refuses("raise host.harts", "kv", "check", "threads=5")
    refuses("status 1: kv: the drive is too small", "kv", "load", 1 << 30)
    refuses("the heap is too small", "kv", "check", "cache=" .. (1 << 31))
    refuses("is too small", "graph", "generate", 24, "degree=64")
    expect.equal(host.exec("kv", "check"), checked)
  end,
}

scenario {
  name = "a storage program says so if there is no drive",
  platforms = { "nvm-plain" },
  run = function() refuses("this machine has no drive", "kv", "load", 1) end,
}
