-- The three stores that the guest has of the paper's five, and YCSB's mixes on them.

local study = require "_study"

local RECORD = 1024

-- PostgreSQL does not run as root.
local function as_postgres(command)
  return "setpriv --reuid=postgres --regid=postgres --clear-groups /usr/lib/postgresql/17/bin/" .. command
end

-- Each store has its package's settings, but that sizes in them are scaled. A server runs in the working folder.
local function postgresql(divisor)
  local function start(more)
    return as_postgres(("pg_ctl -s -D data -l /tmp/postgres.log start -o '-k /tmp -c shared_buffers=%dkB %s'")
      :format((128 << 10) // divisor, more))
  end
  return {
    environment = "PGHOST=127.0.0.1 PGUSER=postgres PGGSSENCMODE=disable PGSSLMODE=disable",
    create = ("install -d -o postgres data\n%s\n%s"):format(
      as_postgres(("initdb -D data -A trust --no-sync --wal-segsize=%d"):format(math.max(16 // divisor, 1))),
      start "-c wal_level=minimal -c max_wal_senders=0"),
    start = start "", stop = as_postgres "pg_ctl -s -D data stop",
  }
end

local function rocksdb(divisor)
  local options = ("write_buffer_size=%d;target_file_size_base=%d;max_bytes_for_level_base=%d;"
    .. "block_based_table_factory={block_cache=%d}"):format((64 << 20) // divisor, (64 << 20) // divisor,
    (256 << 20) // divisor, (32 << 20) // divisor)
  return { environment = ("ROCKSDB_OPTIONS='%s'"):format(options) }
end

local function redis()
  local function await(text)
    return ("until redis-cli info persistence 2>&1 | grep -q %s; do sleep 0.1; done"):format(text)
  end
  local function start(logs)
    return ("redis-server --daemonize yes --server-cpulist 0 --save '' --appendonly %s\n%s"):format(logs,
      await "^loading:0")
  end
  return {
    create = start "no", start = start "yes",
    finish = "redis-cli config set appendonly yes\n" .. await "aof_rewrite_in_progress:0",
    stop = "redis-cli shutdown; while pgrep -x redis-server; do sleep 0.01; done",
  }
end

local stores = { MIXES = { "A", "B", "C" } }
local READS = { A = 50, B = 95, C = 100 }

-- `divisor` is that of the paper's 8 GiB.
function stores.describe(name, divisor)
  local store = ({ postgresql = postgresql, rocksdb = rocksdb, redis = redis })[name](divisor)
  store.name, store.records = name, study.SPACE // divisor // RECORD
  store.client = ("OMP_WAIT_POLICY=passive %s ycsb-%s"):format(store.environment or "", name)
  store.image = study.image(divisor, {
    name = name, size = store.records * RECORD * 3 // 2 + (96 << 20),
    load = table.concat({ store.create or "", store.client .. " load " .. store.records, store.finish or "",
      store.stop or "" }, "\n"),
  })
  return store
end

-- Starts the store in a guest that has mounted its image, and runs some mixes. Their times and the machine's counts
-- are recorded under "STORE MIX".
function stores.run(store, mixes, divisor)
  local function in_folder(command) return debian.run("cd /mnt\n" .. (command or "")) end
  in_folder(store.start)
  for _, mix in ipairs(mixes) do
    local label = store.name .. " " .. mix
    local output = in_folder(("%s run %d %d reads=%d warmup=%d seed=%d threads=%d local=1"):format(store.client,
      store.records, study.REQUESTS // divisor, READS[mix], study.WARM_UP // divisor, READS[mix], study.THREADS))
    study.record(label)
    sim.metric(label .. " answered ns", 1000 * output:match "answered in (%d+) us", { listed = false })
    sim.metric(label .. " ns", 1000 * output:match "written back in (%d+) us", { listed = false })
  end
  local free = tonumber(debian.run("cat /proc/meminfo"):match "MemFree: *(%d+) kB")
  assert(free > 16 << 10, "the guest's memory has filled, which the paper's does not; raise host.ram.for_kernel")
end

return stores
