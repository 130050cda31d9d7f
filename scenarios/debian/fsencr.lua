-- FsEncr under Linux: the stock fscrypt tool and ordinary programs, on ext4 with DAX.

local rig = require "_fsencr"

local SECRET = "the combination of the safe is 4, 8, 15, 16, 23, 42"
local FILE = rig.VAULT .. "/secret"

-- None of them is about time, so each is fast-forwarded to its end.
local function define(spec)
  local run = spec.run
  function spec.run(platform)
    run(platform)
    sim.measure()
  end
  spec.platforms, spec.set, spec.fast_forward = spec.platforms or { "fsencr" }, rig.small(spec.set), true
  scenario(spec)
end

local function write_secret(path) debian.run(("echo '%s' >%s && sync"):format(SECRET, path)) end

local function expect_secret(path) expect.equal(debian.run("cat " .. path), SECRET .. "\n") end

local function expect_refusal(command, reason) expect.fails(function() debian.run(command) end, reason) end

-- The key of a file is on the chip while a process has that open.
local function key_of(path)
  local handle = tonumber(debian.run(("exec 3<%s; sleep 1000 & stat -c %%i %s"):format(path, path)), 10)
  local key = assert(attacker.leak(handle), "the engine has no key")
  debian.run("pkill sleep; while pgrep sleep; do :; done")
  expect.equal(attacker.leak(handle), nil, "the key of a closed file")
  return key
end

define {
  name = "a file that is mapped directly is hidden from the memory's key on fsencr, and not on dax-memcrypt",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  run = function(platform)
    local install, has_engine = rig.program "mapped", platform == "fsencr"
    rig.start()
    install()
    local function persist(path) debian.run(("/tmp/mapped persist %s '%s' && pkill mapped"):format(path, SECRET)) end
    -- Without the engine Linux has to choose between fscrypt and DAX, and the paper's baseline chooses DAX.
    local path = has_engine and FILE or "/mnt/secret"
    if not has_engine then expect.fails(function() persist(FILE) end, "mmap: Operation not supported") end
    persist(path)
    local offset, memory, own, other = rig.offset_of(path), platform ~= "dax-plain" and attacker.leak() or nil, nil, nil
    if has_engine then
      write_secret(rig.VAULT .. "/other")
      own, other = key_of(path), key_of(rig.VAULT .. "/other")
    end
    expect.equal(rig.is_on_device(SECRET), not has_engine, "root reads it from /dev/pmem0")
    attacker.steal()

    expect.equal(attacker.find("nvdimm", SECRET) ~= nil, platform == "dax-plain", "plaintext on the module")
    if memory then
      expect.equal(rig.thief.finds(SECRET, offset, memory, { other }), not has_engine, "the memory's key reveals it")
      assert(rig.thief.finds(SECRET, offset, memory, { own }), "the right keys do not reveal it")
    end
  end,
}

define {
  name = "fscrypt locks and unlocks the directory, and its files outlast a power cut",
  run = function()
    local install = rig.program "mapped"
    rig.start()
    install()
    write_secret(FILE)
    debian.run(("cp /usr/bin/echo %s && sync"):format(rig.VAULT))
    rig.lock()
    assert(not debian.run("ls " .. rig.VAULT):find("secret"), "the name is not encrypted")
    expect_refusal(("cat %s/*"):format(rig.VAULT), "Required key not available")
    expect.fails(function() rig.unlock("wrong horse") end, "incorrect key")
    rig.unlock()
    expect_secret(FILE)
    debian.run(("/tmp/mapped persist %s/mapped 'never synced'"):format(rig.VAULT))
    power.cut()

    rig.boot()
    rig.mount("dax=never") -- The engine's files have no other way to be read.
    rig.unlock()
    expect_secret(FILE)
    expect.equal(debian.run(("head -c 12 %s/mapped"):format(rig.VAULT)), "never synced", "a store under MAP_SYNC")
    expect.equal(debian.run(rig.VAULT .. "/echo it runs"), "it runs\n")
    rig.expect_sound()
  end,
}

for way, set in pairs { ["four harts"] = { ["host.harts"] = 4 }, eADR = { ["host.eadr"] = true } } do
  define {
    name = "every path to a file's data is right, and none leaves plaintext, with " .. way,
    set = set,
    run = function()
      local install = rig.program "paths"
      rig.start()
      install()
      debian.run(("for name in a b c; do echo %s/$name 150; done | xargs -P 3 -L 1 /tmp/paths"):format(rig.VAULT))
      local sum = ("cat %s/? | cksum"):format(rig.VAULT)
      local before = debian.run(sum)
      assert(not rig.is_on_device("PLAINTEXT"), "plaintext under the memory's key")
      debian.run("/tmp/paths /mnt/plain 150")
      assert(rig.is_on_device("PLAINTEXT"), "the search misses a plain file")
      power.cut()
      rig.boot()
      rig.mount()
      rig.unlock()
      expect.equal(debian.run(sum), before, "the files after a cut")
      rig.expect_sound()
    end,
  }
end

define {
  name = "what would reach a page without the DF bit is refused, and a futex works",
  run = function()
    local install = rig.program "mapped"
    rig.start()
    install()
    for _, case in ipairs {
      { FILE, "direct write: refused\nvmsplice: refused\n/proc/self/mem: refused\n" },
      { "/mnt/plain", "direct write: done\nvmsplice: done\n/proc/self/mem: done\n" },
    } do
      local path, outcomes = table.unpack(case)
      expect.equal(debian.run(("/tmp/mapped pin %s /root/direct"):format(path)), outcomes, path)
      expect.equal(debian.run("/tmp/mapped wake " .. path), "woke 1\n", path)
    end
    local swap = "f=%s/swap; head -c 64K /dev/zero >$f && chmod 600 $f && mkswap -q $f && swapon $f && swapoff $f"
    debian.run(swap:format("/root"))
    expect_refusal(swap:format(rig.VAULT), "Invalid argument")
    debian.run("dmesg --clear") -- The kernel has said why.
    expect_refusal("fallocate --collapse-range -l 4096 " .. rig.VAULT .. "/swap", "not supported")
    rig.expect_sound()
  end,
}

define {
  name = "a deleted file is shredded, and pages that were a file's serve plain files, metadata and a new file system",
  run = function()
    local function fill(folder)
      expect_refusal(("yes filler >%s/filler"):format(folder), "No space left")
      debian.run(("sync; yes filler | cmp -n $(stat -c %%s %s/filler) - %s/filler"):format(folder, folder))
    end
    rig.start()
    write_secret(FILE)
    local offset, memory, key = rig.offset_of(FILE), attacker.leak(), key_of(FILE)
    assert(rig.thief.finds(SECRET, offset, memory, { key }))
    debian.run(("rm %s; sync; sleep 0.01"):format(FILE))
    assert(not rig.thief.finds(SECRET, offset, memory, { key }), "its key still reads a deleted file")

    -- The cut leaves pages stamped for an allocation that was never committed.
    local stamps = sim.stat("nvm.files.stamps")
    debian.run(("head -c 2M /dev/zero >%s/lost"):format(rig.VAULT))
    assert(sim.stat("nvm.files.stamps") >= stamps + 512)
    power.cut()
    rig.boot()
    rig.mount()
    local shreds = sim.stat("nvm.files.shreds")
    debian.run("test $(ls /mnt/vault | wc -l) = 0 && mkdir $(seq -f /mnt/%g 50)")
    fill("/mnt")
    -- ext4 keeps a few blocks back even from root.
    assert(sim.stat("nvm.files.shreds") >= shreds + 256, "the stamped pages were not met")

    debian.run("rm /mnt/filler; sync")
    rig.unlock()
    debian.run(("head -c 6M /dev/zero >%s/large"):format(rig.VAULT))
    rig.expect_sound()
    debian.run("mkfs.ext4 -qF -b 4096 -N 16384 -E lazy_itable_init=0 /dev/pmem0")
    rig.mount()
    fill("/mnt")
    rig.expect_sound()
  end,
}

define {
  name = "a directory that was encrypted without DAX stays with fscrypt's software, beside one of the engine's",
  run = function()
    rig.start("defaults")
    debian.run(("mv %s /mnt/software && umount /mnt"):format(rig.VAULT))
    rig.mount()
    rig.make_vault("second")
    debian.run("fscrypt unlock --quiet /mnt/software", { input = rig.PASSPHRASE .. "\n" })
    write_secret("/mnt/software/secret")
    expect.equal(sim.stat("nvm.files.stamps"), 0, "pages stamped")
    expect_refusal("ln /mnt/software/secret " .. FILE, "cross-device")
    debian.run(("mkdir %s/deeper && mv /mnt/software/secret %s/deeper"):format(rig.VAULT, rig.VAULT))
    expect.equal(sim.stat("nvm.files.stamps"), 1, "pages stamped")
    expect_secret(rig.VAULT .. "/deeper/secret")
    assert(not rig.is_on_device(SECRET))
    rig.expect_sound()
  end,
}

define {
  name = "a forged line of a file fails the read, and Linux goes on",
  run = function()
    rig.start()
    write_secret(FILE)
    write_secret(FILE .. ".good")
    local offset = rig.offset_of(FILE)
    debian.shut_down()
    attacker.flip("nvdimm", offset)
    rig.boot()
    rig.mount()
    rig.unlock()
    expect_refusal("cat " .. FILE, "Bad address")
    expect_secret(FILE .. ".good")
    write_secret(FILE)
    expect_secret(FILE)
  end,
}

define {
  name = "without the administrator's credential not even the passphrase opens a file, and plain files still work",
  run = function()
    rig.start()
    write_secret(FILE)
    attacker.steal()
    rig.boot()
    rig.mount()
    rig.unlock()
    expect_refusal("cat " .. FILE, "Permission denied")
    expect_refusal("perl -e 'truncate shift, 1 or die $!' " .. FILE, "Permission denied")
    write_secret("/mnt/plain")
    expect_secret("/mnt/plain")
  end,
}

define {
  name = "a file is refused if the engine has no room for its key, or is not under the file system",
  set = { ["nvm.files.spill.size"] = "4KiB" },
  run = function()
    rig.start()
    write_secret(FILE)
    local open_many = "cd %s && perl -e 'open $files[$_], q(>), $_ or die $! for 1 .. 200'"
    debian.run(open_many:format("/mnt"))
    expect_refusal(open_many:format(rig.VAULT), "Too many open files in system")
    debian.run(("cd %s && touch $(seq 200)"):format(rig.VAULT))
    expect_secret(FILE)

    debian.run("umount /mnt && dmsetup create --noudevsync above --table '0 32768 linear /dev/pmem0 0'")
    debian.run("mount /dev/dm-0 /mnt")
    rig.unlock()
    expect_refusal("cat " .. FILE, "Operation not supported")
  end,
}

define {
  name = "Debian's own kernel refuses the engine's files, and miscounts a DAX mapping where ours does not",
  run = function()
    local install = rig.program "mapped"
    local function miscounts()
      install()
      debian.run("/tmp/mapped wake /mnt/plain")
      return debian.run("dmesg"):find("Bad rss-counter state", 1, true) ~= nil
    end
    rig.start()
    write_secret(FILE)
    assert(not miscounts(), "our kernel miscounts")
    debian.shut_down()
    debian.boot()
    rig.mount()
    rig.unlock()
    expect_refusal(("cat %s/*"):format(rig.VAULT), "Invalid argument")
    -- It is only reported, as Debian may mend it.
    sim.metric("Debian's kernel miscounts (1 = yes)", miscounts() and 1 or 0)
  end,
}
