-- SQLite in an fscrypt directory that the engine encrypts, with the power cut at sampled points.

local rig = require "_fsencr"

local FULL_SIZE = os.getenv("COFFER_PAPER_SIZE") ~= nil
local TRANSACTIONS = 12
local SQLITE = "sqlite3 -bail " .. rig.VAULT .. "/bank.db"

-- Transaction n adds row n, of a size that makes the file grow, and adds n to a total on another page. Its number is
-- printed once it has committed. SQLite promises that a rollback journal's deletion is durable only with EXTRA.
local function work(mode)
  local lines = { "PRAGMA synchronous = EXTRA; PRAGMA mmap_size = 1000000; PRAGMA journal_mode = " .. mode .. ";" }
  for n = 1, TRANSACTIONS do
    lines[n + 1] = ("BEGIN; INSERT INTO entries VALUES (%d, printf('%%.1500c', char(64 + %d))); " ..
      "UPDATE total SET sum = sum + %d; COMMIT;\nSELECT 'committed %d';"):format(n, n, n, n)
  end
  debian.run("stdbuf -oL " .. SQLITE, { input = table.concat(lines, "\n") .. "\n" })
end

local QUERIES = [[
  PRAGMA integrity_check;
  SELECT count(*), ifnull(max(n), 0), (SELECT sum FROM total) FROM entries WHERE text = printf('%.1500c', char(64 + n));
  INSERT INTO entries VALUES (0, 'it can still be written');
]]

local function check()
  local committed = tonumber(debian.printed():match(".*committed (%d+)\n") or 0)
  rig.boot()
  local found = debian.run(("mount -o dax /dev/pmem0 /mnt && /mnt/unlock %s && exec %s"):format(rig.VAULT, SQLITE),
    { input = QUERIES })
  local rows = tonumber(found:match("^ok\n(%d+)|") or error(found))
  expect.equal(found, ("ok\n%d|%d|%d\n"):format(rows, rows, rows * (rows + 1) // 2), "whole transactions, in order")
  assert(rows >= committed, ("%d transactions had committed, and %d are there"):format(committed, rows))
  assert(rows <= committed + 1, "the work's output lags, so the check is too weak")
  return tostring(rows)
end

-- With about how many cut points the work has. The sample is 120 of them for each mode, or else 3.
for _, case in ipairs { { "DELETE", 21600 }, { "WAL", 9000 } } do
  local journal_mode, all_points = table.unpack(case)
  scenario {
    name = "every transaction that SQLite has committed outlasts a cut, with the journal mode " .. journal_mode,
    platforms = { "fsencr" },
    set = rig.small(),
    fast_forward = true,
    run = function()
      local install = rig.program "unlock"
      rig.boot()
      rig.format()
      install()
      debian.run("cp /tmp/unlock /mnt && /mnt/unlock " .. rig.VAULT)
      debian.run(SQLITE .. " && sync", { input = [[
        CREATE TABLE entries (n INTEGER PRIMARY KEY, text); CREATE TABLE total (sum); INSERT INTO total VALUES (0);
      ]] })
      sim.measure()
      local points, outcomes = power.explore {
        work = function() work(journal_mode) end,
        check = check,
        one_in = all_points // (FULL_SIZE and 120 or 3),
      }
      assert(sim.stat("nvm.files.stamps") > 0, "the engine had no part in it")
      assert(points >= (FULL_SIZE and 100 or 2), ("only %d cuts"):format(points))
      assert(outcomes[tostring(TRANSACTIONS)] < points, "no cut came in the midst of the work")
    end,
  }
end
