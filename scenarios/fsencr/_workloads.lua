-- Table II's workloads in the Debian guest, on ext4 with DAX. docs/fsencr-inputs.md gives the reason for each number.

local folder = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$")
local pmdk = dofile(folder .. "../debian/_pmdk.lua")
local linux = loadfile(folder .. "../debian/_fsencr.lua")("_fsencr", folder .. "../debian/_fsencr.lua")

-- For data of this size in bytes.
return function(data)
  -- Each has a name, the `command` that is measured, and perhaps one to `prepare` for it. One without that goes on with
  -- what the one before it has left. It may have an `environment`, and if it is `cached` it finds eCryptfs's page
  -- cache as that one has left it.
  local workloads = { PMEMKV = {}, WHISPER = {}, MICRO = {} }

  -- `footprint` is about what a key takes of the pool, with its share of the map and of the allocator's rounding.
  local function store(map, value, footprint, filled)
    local keys = data // footprint
    return ("%s %d value=%d filled=%d"):format(map, keys, value, filled and 1 or 0), keys
  end

  for _, values in ipairs { { "S", 64, 256 }, { "L", 4096, 4096 } } do
    local empty, keys = store("btree", values[2], values[3])
    for _, name in ipairs { "fillrandom", "fillseq", "overwrite", "readseq", "readrandom" } do
      table.insert(workloads.PMEMKV, {
        name = name .. "-" .. values[1], prepare = name:find("^fill") and empty,
        command = ("%s %d"):format(name, keys),
      })
    end
  end

  -- With so many operations for each record.
  function workloads.ycsb(name, share)
    local filled, keys = store("hashmap", 1000, 1280, true)
    return { name = name, prepare = filled, command = ("ycsb %d"):format(math.ceil(share * keys)) }
  end

  for _, map in ipairs { "hashmap", "ctree" } do
    local empty, keys = store(map, 128, 320)
    table.insert(workloads.WHISPER, { name = map, prepare = empty, command = "insert " .. keys })
  end
  table.insert(workloads.WHISPER, workloads.ycsb("ycsb", 1))

  -- DAX-1 and DAX-2 go through the file once and twice, and the others touch half as many lines as it has. The first
  -- two store unless `options.only_load`, and all take their page faults as they go unless `options.mapped`.
  function workloads.micro(suffix, options)
    local stores, all = options.only_load and 0 or 1, {}
    for number, words in ipairs {
      ("%d stores=%d"):format(data // 16, stores), ("%d stores=%d"):format(data // 64, stores), data // 256,
      data // 512,
    } do
      all[number] = {
        name = "dax-" .. number .. suffix, command = ("dax-micro dax-%d %s"):format(number, words),
        environment = not options.mapped and "FAULT_LAZILY=1" or nil,
      }
    end
    return all
  end

  workloads.MICRO = workloads.micro("", {})

  -- The library's logs, and its allocator's first blocks of each size, take room whatever the data's size.
  local function pool_size(stores) return (24 << 20) + stores * data * 5 // 4 end

  -- Adds to a scenario's settings what the guest needs. Linux sets up every page that it is offered.
  function workloads.settings(set)
    set["host.harts"], set["sim.watchdog"] = 2, "10s"
    set["host.pmem.for_dax"] = ((pool_size(7) * 9 // 8 >> 22) + 4) << 22
    set["host.ram.for_kernel"] = (160 << 20) + 4 * data
    return set
  end

  local function run(command) pmdk.run(linux.VAULT, "%s", command) end

  -- The paper's kernel keeps a file's key until the file is deleted. Ours does so while some process has it open.
  local function make_file(program, command, size)
    local aged = sim.parameter("nvm.protection") == "none" and 0 or 1
    run(("touch %s; sleep infinity <%s >/dev/null 2>&1 &"):format(program, program))
    run(("%s %s %d aged=%d"):format(program, command, size >> 10, aged))
  end

  local function run_micro(chosen, record)
    make_file("dax-micro", "create", data)
    for _, workload in ipairs(chosen) do
      run((workload.environment or "") .. " " .. workload.command)
      record(workload)
    end
  end

  local function run_stores(chosen, record, with_ecryptfs)
    local stores = 0
    for _, workload in ipairs(chosen) do stores = stores + (workload.prepare and 1 or 0) end
    make_file("pmdk-store", "file", pool_size(stores))
    local tell, environment = pmdk.serve(linux.VAULT, "pmdk-store serve new=1"), nil
    for _, workload in ipairs(chosen) do
      if workload.environment ~= environment then
        tell "exit"
        environment = workload.environment
        tell = pmdk.serve(linux.VAULT, (environment or "") .. " pmdk-store serve")
      end
      if workload.prepare then tell(workload.prepare) end
      if with_ecryptfs and not workload.cached then run("sync; echo 1 >/proc/sys/vm/drop_caches") end
      tell(workload.command)
      record(workload)
    end
  end

  -- Boots, and runs either stores or micro-benchmarks. Their directory is fscrypt's where there is an engine, and
  -- eCryptfs's if that is asked. When `record` is called with each, the statistics cover its operations alone.
  function workloads.run(chosen, record, with_ecryptfs)
    pmdk.boot()
    linux.format()
    if with_ecryptfs then
      linux.make_ecryptfs()
    elseif sim.has "file-engine" then
      linux.make_vault()
    else
      debian.run("mkdir " .. linux.VAULT)
    end
    if chosen[1].command:find("^dax%-micro") then return run_micro(chosen, record) end
    run_stores(chosen, record, with_ecryptfs)
  end

  return workloads
end
