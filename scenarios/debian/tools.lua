-- Debian's own storage tools, on its own NVMe driver.

local rig = require "_rig"

local PLATFORMS = { "nvme-plain", "fessd", "dshield-pro" }
local MIB = 1 << 20

local function verify_with(engine, device, offset)
  sim.measure()
  local report = debian.run(([[cd /tmp && fio --name=verify --ioengine=%s --filename=%s --direct=%d --offset=%dM \
    --size=2M --offset_increment=2M --numjobs=2 --rw=randwrite --bsrange=512-64k --iodepth=8 --verify=crc32c \
    --group_reporting]]):format(engine, device, engine == "io_uring_cmd" and 0 or 1, offset))
  rig.expect_text(report, "err= 0")
  expect.equal(sim.stat("io.write_bytes"), 4 * MIB, engine .. ": bytes written")
  expect.equal(sim.stat("io.read_bytes"), 4 * MIB, engine .. ": bytes read")
  expect.equal(sim.stat("io.verified_bytes"), 4 * MIB, engine .. ": bytes that the scoreboard checked")
end

scenario {
  name = "fio verifies through libaio, io_uring and io_uring_cmd, and nvme-cli and smartctl read the drive",
  platforms = PLATFORMS,
  set = { ["host.harts"] = 2, ["sim.watchdog"] = "10s" },
  fast_forward = true,
  run = function()
    rig.boot()
    verify_with("libaio", rig.DRIVE, 0)
    verify_with("io_uring", rig.DRIVE, 4)
    verify_with("io_uring_cmd", "/dev/ng0n1", 8)

    -- Each hart has a queue of its own, whose messages reach it.
    debian.run("for hart in 0 1; do taskset -c $hart dd if=" .. rig.DRIVE .. " of=/dev/null count=1 iflag=direct; done")
    local interrupts = debian.run("cat /proc/interrupts")
    assert(interrupts:find("%d+:%s+[1-9]%d*%s+0%s+[^\n]*MSI[^\n]*nvme0q1\n"), interrupts)
    assert(interrupts:find("%d+:%s+0%s+[1-9]%d*%s+[^\n]*MSI[^\n]*nvme0q2\n"), interrupts)

    rig.expect_text(debian.run("nvme list"), "Coffer SSD")
    for _, command in ipairs { "id-ctrl", "list-ns", "fw-log", "get-feature -f 7" } do
      debian.run("nvme " .. command .. " /dev/nvme0")
    end
    debian.run("nvme id-ns " .. rig.DRIVE .. " && nvme ns-descs " .. rig.DRIVE .. " && nvme flush " .. rig.DRIVE)
    assert(debian.run("nvme smart-log /dev/nvme0"):find("media_errors%s+: 0\n"), "the drive reports media errors")
    debian.run("nvme write-zeroes " .. rig.DRIVE .. " -s 0 -c 7 && nvme dsm " .. rig.DRIVE .. " -d -s 8 -b 8")
    rig.expect_quiet_log()
    expect.equal(debian.run("dmesg -C && nvme reset /dev/nvme0 && dmesg -ct --level emerg,alert,crit,err,warn"),
      "nvme nvme0: resetting controller\n")
    expect.equal(debian.run("nvme read " .. rig.DRIVE .. " -s 0 -c 15 -z 8192"), ("\0"):rep(8192), "what was zeroed")
    local health = debian.run("smartctl -a /dev/nvme0")
    rig.expect_text(health, "self-assessment test result: PASSED")
    -- Linux may ask for something that the drive lacks, and the drive logs its refusal.
    for queue, message in health:gmatch("\n +%d+ +%d+ +(%d+) +0x%x+ +0x%x+[^\n]-(%a[%a ]+)") do
      expect.equal({ queue, message }, { "0", "Invalid Field in Command" }, "a logged error")
    end
    rig.expect_quiet_log()
    debian.shut_down()
  end,
}
