local rig = require "_rig"

for harts = 1, 4 do
  scenario {
    name = ("Linux boots on %d hart%s, and runs a program of the user's"):format(harts, harts == 1 and "" or "s"),
    platforms = { "nvme-plain" },
    set = { ["host.harts"] = harts },
    run = function()
      linux.require()
      local program <close> = rig.temporary()
      rig.compile("../samples/pi.c", program.path)
      local log = linux.boot { append = "console=ttyS0 motto=hello", files = { ["/opt/bin/pi"] = program.path } }
      rig.expect_text(log, "OpenSBI")
      rig.expect_text(log, ("Brought up 1 node, %d CPU"):format(harts))
      expect.equal(linux.run("cat /proc/cmdline"), "console=ttyS0 motto=hello\n")
      rig.expect_text(linux.run("cat /proc/cpuinfo"), "rv64imafdc_zicbom")
      expect.equal(linux.run("/opt/bin/pi"), ("pi is 3.141593, on %d threads\n"):format(harts))
      rig.expect_quiet_log()
      rig.power_off()
    end,
  }
end

for _, aia in ipairs { false, true } do
  scenario {
    name = aia and "with the AIA the drive has a queue and an MSI-X vector for each hart"
      or "with the PLIC the drive has one queue, on a pin",
    platforms = { "nvme-plain", "dshield", "fessd" },
    set = { ["host.harts"] = 2 },
    run = function()
      linux.boot { aia = aia }
      rig.expect_text(linux.run("dmesg"), ("nvme nvme0: %d/0/0 default/read/poll queues"):format(aia and 2 or 1))
      linux.run("fill " .. rig.DRIVE .. " size=256K direct=1")
      linux.run("check " .. rig.DRIVE .. " size=256K direct=1")
      linux.run("pattern " .. rig.DRIVE .. " randread size=256K jobs=2 requests=32")
      local interrupts = linux.run("cat /proc/interrupts")
      for queue = 1, aia and 2 or 1 do
        local first, second, chip = interrupts:match("(%d+) +(%d+) +(%u[^\n]*nvme0q" .. queue .. ")")
        rig.expect_text(chip, aia and "PCI-MSIX" or "PLIC")
        assert(first + second > 0, "the queue has had no interrupt")
      end
      rig.expect_text(interrupts, aia and "APLIC" or "SiFive PLIC")
      rig.expect_quiet_log()
      rig.power_off()
    end,
  }
end

scenario {
  name = "the console carries Ctrl-C, and a reboot keeps the drive's data",
  platforms = { "ssd-plain" },
  run = function()
    linux.boot()
    console.type("cat /dev/console\n")
    console.wait("console\n")
    sim.wait("10ms")
    console.type("\3")
    console.wait("coffer[130]# ")

    linux.run("fill " .. rig.DRIVE)
    linux.run("write /tmp/note volatile")
    console.type("reboot\n")
    console.wait("OpenSBI")
    console.wait("coffer[0]# ")
    linux.run("check " .. rig.DRIVE)
    expect.fails(function() linux.run("cat /tmp/note") end, "No such file")
  end,
}

scenario {
  name = "the kernel's generator is seeded before init starts, and anew at each boot",
  platforms = { "ssd-plain" },
  run = function()
    local function boot()
      linux.boot()
      expect.equal(linux.run("cat /proc/sys/kernel/random/entropy_avail"), "256\n")
      return linux.run("cat /proc/sys/kernel/random/boot_id")
    end
    assert(boot() ~= boot(), "two boots had the same random numbers")
  end,
}

scenario {
  name = "a kernel that panics fails the call, with its message",
  platforms = { "ssd-plain" },
  run = function()
    linux.require()
    expect.fails(function() linux.boot { append = "rdinit=/absent" } end, "Kernel panic - not syncing")
  end,
}
