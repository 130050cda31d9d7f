-- What the bench and the guest do for each other.

local rig = require "_rig"

local PLATFORMS = { "ssd-plain" }

local function contents_of(path)
  local file <close> = assert(io.open(path))
  return file:read("a")
end

scenario {
  name = "a command has its input, its two outputs and its status, and may sleep",
  platforms = PLATFORMS,
  run = function()
    rig.boot()
    local bytes = sim.random(300000)
    expect.equal(debian.run("cat", { input = bytes }), bytes)
    expect.equal({ debian.run("echo out; echo err >/dev/stderr; exit 7", { status = 7 }) }, { "out\n", "err\n" })
    expect.equal(debian.run("head -c 1", { input = bytes }), bytes:sub(1, 1), "a command that leaves its input")
    debian.run("kill -KILL $$", { status = 128 + 9 })
    expect.fails(function() debian.run("absent") end, "status 127")
    local wide_pipe = [[chrt -f 50 perl -e 'fcntl(STDOUT, 1031, 1 << 20); syswrite(STDOUT, "x" x 1000000)']]
    expect.equal(#debian.run("exec " .. wide_pipe), 1000000, "what a command leaves in a pipe that it has widened")

    local before = tonumber(debian.run("date +%s"), 10)
    debian.run("sleep 20")
    expect.near(tonumber(debian.run("date +%s"), 10) - before, 20, 1, "seconds that the clock has moved")
    expect.equal(debian.run("date +%Y"), "2030\n")
    expect.fails(function() debian.run("sleep 5", { timeout = "1s" }) end, "ran out of time")
    power.cut()
    rig.boot()
    assert(tonumber(debian.run("date +%s"), 10) > before + 20, "the clock stood still or went back at the cut")
    expect.fails(function() debian.run("echo c >/proc/sysrq-trigger") end, "Kernel panic - not syncing")
  end,
}

scenario {
  name = "the guest changes the shared folder, and nothing outside it",
  platforms = PLATFORMS,
  run = function()
    local folder <close> = rig.temporary_folder()
    local share = folder.path .. "/share"
    assert(rig.outside("sh", "-c", 'cd "$0" && mkdir share && echo secret >outside && ln -s ../outside share/link',
      folder.path))
    rig.boot(share)
    debian.run([[mkdir -p a/b && seq 100000 >a/b/numbers && mv a c && cp -a c d && rm -r c && ln -s d/b e &&
      echo 1 >>e/numbers && sqlite3 rows.db 'create table t(a); insert into t values (7)' && chmod 4755 rows.db]])
    expect.equal(contents_of(share .. "/d/b/numbers"):sub(-9), "100000\n1\n")
    expect.equal(debian.run("ls && sqlite3 rows.db 'select a from t'"), "d\ne\nlink\nrows.db\n7\n")
    expect.equal(select(2, rig.outside("stat", "-c", "%a", share .. "/rows.db")), "755\n", "the mode")
    expect.fails(function() debian.run("cat link") end, "No such file")
    expect.fails(function() debian.run("ln rows.db twin && cp rows.db twin") end, "are the same file")
    debian.run([[perl -e 'open(F, ">", "gone") && unlink("gone") && chmod(0600, *F) && utime(1, 1, *F) or die $!']])
    assert(rig.outside("chmod", "4755", share .. "/twin"))
    debian.run("echo >>twin")
    expect.equal(select(2, rig.outside("stat", "-c", "%a", share .. "/twin")), "755\n", "the mode after a write")

    debian.run("echo volatile >/root/note")
    rig.boot()
    debian.run("test -f guest.lua && test ! -e /root/note")
    expect.fails(function() debian.run("touch new") end, "Read-only file system")
  end,
}

scenario {
  name = "the statistics cover what lies between the guest's marks, and the agent reads what the guest wrote",
  platforms = PLATFORMS,
  run = function()
    host.write(0, ("agent---"):rep(512))
    rig.boot()
    expect.equal(debian.run("head -c 8 " .. rig.DRIVE), "agent---")
    local function write(count)
      return ("dd if=/dev/urandom of=%s bs=4k seek=1 count=%d oflag=direct;"):format(rig.DRIVE, count)
    end
    debian.run(write(3) .. "printf begin >/dev/coffer-mark;" .. write(5) .. "echo end >/dev/coffer-mark;" .. write(7))
    expect.equal(sim.stat("io.writes"), 5)
    debian.shut_down()
    power.on()
    sim.measure()
    host.read(0, 64)
    expect.equal(sim.stat("io.verified_bytes"), 64 * 512)
  end,
}

scenario {
  name = "the points of a sweep go on from one warm-up",
  platforms = PLATFORMS,
  sweep = { ["ssd.nand.read_time"] = { "25us", "75us" } },
  fast_forward = true,
  run = function()
    rig.boot()
    debian.run("dd if=/dev/urandom of=" .. rig.DRIVE .. " bs=1M count=4 oflag=direct && sleep 1")
    expect.equal(sim.timing(), "lt")
    sim.metric("warm-up", sim.now())
    debian.run("echo begin >/dev/coffer-mark; dd if=" .. rig.DRIVE .. " of=/dev/null bs=4k count=100 iflag=direct")
  end,
  compare = function(runs)
    expect.equal(runs[2].metrics["warm-up"], runs[1].metrics["warm-up"], "the length of the warm-up")
    expect.near(runs[2].metrics["io.read_mean_ns"] - runs[1].metrics["io.read_mean_ns"], 50000, "2%")
  end,
}
