-- Real programs, cut at sampled points. After each cut Debian boots again, and every transaction that a program had
-- reported as committed must be there. COFFER_CUTS=200 asks for about so many cuts in each run, and at least that many.

local rig = require "_rig"

local CUTS = math.tointeger(os.getenv("COFFER_CUTS")) or 2
local SETTINGS = { ["host.harts"] = 1, ["sim.watchdog"] = "10s" }
local folder = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$")

-- The highest number that follows `pattern`'s text, or zero.
local function latest(text, pattern)
  local found = 0
  for number in text:gmatch(pattern) do found = math.max(found, tonumber(number)) end
  return found
end

-- One more than was reported may have been committed, or several if the reports were still on their way.
local function expect_committed(what, found, reported)
  assert(found >= reported, ("%s has %d of the %d transactions that it had committed"):format(what, found, reported))
end

-- `points` is about how many cut points the work has.
local function explore(points, work, check)
  local tried = power.explore { work = work, check = check, one_in = math.max(1, points * 5 // (6 * CUTS)) }
  assert(CUTS < 100 or tried >= CUTS, ("only %d cuts were tried"):format(tried))
end

local function sqlite_transactions(name, count, pragmas)
  local lines = { ".open /mnt/" .. name, pragmas }
  for number = 1, count do
    table.insert(lines, ([[begin; insert into t values (%d, zeroblob(700)); update total set sum = sum + %d; commit;
      select '%s committed %d';]]):format(number, number, name, number))
  end
  return table.concat(lines, "\n") .. "\n"
end

local function create_sqlite(name)
  debian.run("sqlite3 /mnt/" .. name .. " 'create table t(key integer primary key, value); create table total(sum); " ..
    "insert into total values (0)' && sync")
end

local function check_sqlite(name, printed)
  local found = debian.run("sqlite3 /mnt/" .. name .. [[ "pragma integrity_check; select count(*),
    count(*) = ifnull(max(key), 0) and ifnull(sum(key), 0) = (select sum from total) from t"]])
  local count = found:match("^ok\n(%d+)|1\n$")
  assert(count, ("SQLite's %s is inconsistent: %s"):format(name, found))
  expect_committed("SQLite's " .. name, tonumber(count), latest(printed, name .. " committed (%d+)\n"))
end

local function make_ext4(device, options)
  debian.run(("mke2fs -q -t ext4 -b 4096 -E nodiscard,lazy_itable_init=0 %s 48M && mount %s %s /mnt"):format(device,
    options, device))
end

scenario {
  name = "SQLite and RocksDB on ext4 keep every committed transaction",
  platforms = { "fessd", "dshield" },
  set = SETTINGS,
  run = function()
    rig.boot()
    make_ext4(rig.DRIVE, "")
    create_sqlite("journal.db")
    create_sqlite("wal.db")
    -- Small write buffers make RocksDB flush tables and compact them as it goes.
    local db_bench = [[db_bench --db=/mnt/rocks --benchmarks=fillseq --sync=1 --value_size=4000 \
      --compression_type=none --write_buffer_size=65536 \
      --level0_file_num_compaction_trigger=2 --stats_interval=1 --seed=1 --num=]]
    -- A rollback journal is durable only with EXTRA, which syncs its folder once it has been deleted.
    local input = sqlite_transactions("journal.db", 12, "pragma synchronous=EXTRA;") ..
      sqlite_transactions("wal.db", 30, "pragma journal_mode=WAL; pragma synchronous=FULL;")
    explore(sim.has "dshield" and 7200 or 6000, function()
      -- SQLite starts when RocksDB has, so that each cut meets both at work.
      debian.run(db_bench .. "60 >/dev/null & until [ -e /mnt/rocks/CURRENT ]; do sleep 0.001; done; " ..
        "sqlite3 && wait $!", { input = input })
    end, function()
      local printed, progress = debian.printed()
      rig.boot()
      debian.run("mount " .. rig.DRIVE .. " /mnt")
      check_sqlite("journal.db", printed)
      check_sqlite("wal.db", printed)
      local reported = latest(progress, "thread 0: %(%d+,(%d+)%) ops")
      if reported == 0 then return "before RocksDB's first write" end
      local count = 0
      for key in debian.run("ldb --db=/mnt/rocks scan --hex --no_value"):gmatch("0x(%x+)") do
        expect.equal(tonumber(key:sub(1, 16), 16), count, "RocksDB's next key")
        count = count + 1
      end
      expect_committed("RocksDB", count, reported)
    end)
  end,
}

scenario {
  name = "SQLite with synchronous=OFF is caught losing one, and the loss is traced",
  platforms = { "ssd-plain" },
  set = { ["ssd.buffer.kind"] = "volatile", ["sim.watchdog"] = "10s" },
  run = function()
    rig.boot()
    make_ext4(rig.DRIVE, "")
    create_sqlite("off.db")
    local function lose(after_commits)
      return expect.fails(function()
        explore(1 << 40, function()
          local input = sqlite_transactions("off.db", 5, "pragma synchronous=OFF;")
          debian.run("sqlite3 && " .. after_commits, { input = input })
        end, function()
          local printed = debian.printed()
          rig.boot()
          debian.run("mount " .. rig.DRIVE .. " /mnt")
          check_sqlite("off.db", printed)
        end)
      end)
    end
    local in_host = lose("true")
    rig.expect_text(in_host, "has 0 of the 5 transactions that it had committed")
    rig.expect_text(in_host, "last in the host's memory")

    -- A direct read first sends the file's dirty pages to the drive, and asks for no flush.
    debian.run("sqlite3 /mnt/off.db 'delete from t; update total set sum = 0' && sync")
    local in_drive = lose("dd if=/mnt/off.db of=/dev/null iflag=direct")
    rig.expect_text(in_drive, "which no flush followed; it was last stored then, in the drive's volatile write buffer")
  end,
}

scenario {
  name = "a PMDK program on ext4 with DAX keeps every committed transaction",
  platforms = { "imiv" },
  set = { ["host.harts"] = 1, ["host.pmem.for_dax"] = "64MiB", ["sim.watchdog"] = "10s" },
  run = function()
    debian.require { kernel = os.getenv("COFFER_KERNEL") }
    local share <close> = rig.temporary_folder()
    rig.boot(share.path)
    debian.run("cp -L /usr/lib/*/libpmemobj.so.1 .")
    assert(rig.outside("riscv64-linux-gnu-gcc", "-O2", "-idirafter", "/usr/include", "-o", share.path .. "/ledger",
      folder .. "ledger.c", share.path .. "/libpmemobj.so.1", "-Wl,--allow-shlib-undefined"))
    make_ext4("/dev/pmem0", "-o dax")
    debian.run("./ledger /mnt/pool 0 && sync")
    explore(900, function() debian.run("./ledger /mnt/pool 20") end, function()
      local printed = debian.printed()
      rig.boot(share.path)
      local found = debian.run("mount -o dax /dev/pmem0 /mnt && ./ledger /mnt/pool")
      expect_committed("the pool", latest(found, "entries (%d+)"), latest(printed, "committed (%d+)\n"))
    end)
  end,
}
