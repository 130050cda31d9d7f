-- Debian's nvme-cli, smartctl and sedutil-cli on the drive's commands for erasing, updating and locking.

local drives, rig = require "_tlc", require "_rig"

local DRIVE, CONTROLLER = rig.DRIVE, "/dev/nvme0"
local SECRET = "Pay Eve 000 gold"

-- Declares a scenario on small drives of the paper's kind, and again on the same protection with today's flash.
local function on_small_drives(fields)
  local tlc = {}
  for index, name in ipairs(fields.platforms) do tlc[index] = "tlc-" .. name:gsub("^ssd%-", "") end
  local small = { ["ssd.capacity"] = "64MiB", ["sim.watchdog"] = "60s" }
  local small_tlc = drives.settings(drives.SMALL, {
    capacity = "256MiB", ["ftl.spare"] = 0.3, ["buffer.size"] = "16MiB",
  })
  small_tlc["sim.watchdog"] = small["sim.watchdog"]
  scenario { name = fields.name, platforms = fields.platforms, set = small, run = fields.run }
  scenario { name = fields.name .. ", on TLC", platforms = tlc, set = small_tlc, run = fields.run }
end

local function write_secret()
  debian.run(("yes '%s' | dd of=%s bs=64k count=4 iflag=fullblock oflag=direct"):format(SECRET, DRIVE))
  sim.wait("100ms")
end

local READ = "dd if=" .. DRIVE .. " bs=4k count=1 iflag=direct"

local function expect_secret() rig.expect_text(debian.run(READ), SECRET) end

local function expect_zeros() expect.equal(debian.run(READ), string.rep("\0", 4096)) end

local function sanitize(action)
  debian.run(("nvme sanitize %s --sanact=%d"):format(CONTROLLER, action))
  local log
  repeat log = debian.run("sleep 0.1 && nvme sanitize-log -o json " .. CONTROLLER) until log:find('"sprog":%s*65535')
  assert(log:find('"global_erased":%s*1'), log)
  expect_zeros()
end

on_small_drives {
  name = "nvme-cli formats, sanitizes and updates the drive, and smartctl reads it",
  platforms = { "ssd-plain", "fessd" },
  run = function()
    local share <close> = rig.temporary_folder()
    local image = assert(io.open(share.path .. "/update.elf", "wb"))
    assert(image:write(owner.firmware_update("ssd-update")):close())
    rig.boot(share.path)

    local encrypts = sim.has "drive-encryption"
    write_secret()
    debian.run("blkdiscard -f " .. DRIVE)
    expect_zeros()
    expect.equal(attacker.find("flash", SECRET) ~= nil, not encrypts, "plaintext on the flash after a trim")
    sanitize(2)
    expect.equal(attacker.find("flash", SECRET) or attacker.find("buffer", SECRET), nil, "after a sanitize")

    write_secret()
    debian.run(("nvme format %s --force --ses=%d"):format(DRIVE, encrypts and 2 or 1))
    expect_zeros()
    if encrypts then
      write_secret()
      sanitize(4)
    end

    write_secret()
    debian.run("nvme fw-download " .. CONTROLLER .. " --fw=update.elf")
    local answer = debian.run("nvme fw-commit " .. CONTROLLER .. " --slot=2 --action=1 2>&1 || true")
    rig.expect_text(answer, "conventional reset")
    debian.shut_down()
    rig.boot(share.path)
    assert(debian.run("nvme fw-log " .. CONTROLLER):find("afi%s*: 0x2\n"), "slot 2 is not running")
    local health = debian.run("smartctl -a " .. CONTROLLER)
    assert(health:find("Firmware Version:%s+1%.1\n"), health)
    rig.expect_text(health, "self-assessment test result: PASSED")
    expect_secret()
    debian.shut_down()
  end,
}

local function sedutil(arguments, status)
  return debian.run(("sedutil-cli %s %s 2>&1"):format(arguments, CONTROLLER), { status = status })
end

on_small_drives {
  name = "sedutil-cli takes ownership, locks, unlocks after a power cycle, and reverts",
  platforms = { "fessd" },
  run = function()
    local function expect_locked()
      rig.expect_text(sedutil("--query"), "Locked = Y")
      debian.run(READ, { status = 1 })
    end
    rig.boot()
    write_secret()
    rig.expect_text(sedutil("--initialSetup sesame"), "Initial setup of TPer complete")
    sedutil("--enableLockingRange 0 sesame")
    sedutil("--setLockingRange 0 LK sesame")
    expect_locked()
    debian.shut_down()

    rig.boot()
    expect_locked()
    rig.expect_text(sedutil("--setLockingRange 0 RW barley", 1), "NOT_AUTHORIZED")
    sedutil("--setLockingRange 0 RW sesame")
    sedutil("--setMBRDone on sesame")
    rig.expect_text(sedutil("--listLockingRanges sesame"), "RLKEna = Y  WLKEna = Y  RLocked = N  WLocked = N")
    expect_secret()

    sedutil("--revertTPer sesame")
    rig.expect_text(sedutil("--query"), "LockingEnabled = N")
    expect_zeros()
    write_secret()
    expect_secret()
    debian.shut_down()
  end,
}

on_small_drives {
  name = "nvme-cli self-tests the drive, and formats it with blocks of 4 KiB for a file system",
  platforms = { "fessd" },
  run = function()
    rig.boot()
    write_secret()
    debian.run("nvme device-self-test " .. CONTROLLER .. " --self-test-code=1")
    local log
    repeat
      log = debian.run("sleep 0.1 && nvme self-test-log " .. CONTROLLER)
    until log:find("Current operation%s*: 0\n")
    assert(log:find("Result%[0%]:%s+Operation Result%s*: 0\n%s*Self Test Code%s*: 1\n"), log)

    debian.run("nvme format " .. DRIVE .. " --force --lbaf=1")
    expect.equal(debian.run("blockdev --getss " .. DRIVE), "4096\n")
    debian.run(("mkfs.ext4 -q %s && mount %s /mnt && echo '%s' >/mnt/file"):format(DRIVE, DRIVE, SECRET))
    debian.shut_down()
    rig.boot()
    debian.run("e2fsck -fn " .. DRIVE)
    expect.equal(debian.run("mount " .. DRIVE .. " /mnt && cat /mnt/file"), SECRET .. "\n")
    debian.shut_down()
  end,
}
