-- Our drivers for the cores' AES and SHA-256 instructions, against Linux's generic code.

local rig = require "_rig"

scenario {
  name = "the cipher drivers agree with the generic ones, for each size of key and with ciphertext stealing",
  platforms = { "ssd-plain" },
  set = { ["host.harts"] = 1 },
  run = function()
    linux.require()
    local program <close> = rig.temporary()
    rig.compile("ciphers.c", program.path)
    linux.boot { files = { ["/bin/ciphers"] = program.path } }
    expect.equal(linux.run("ciphers"), "169 results agree\n")
  end,
}

scenario {
  name = "dm-crypt takes the AES driver unasked, and reads with it what it wrote without",
  platforms = { "nvme-plain" },
  set = { ["host.harts"] = 1 },
  run = function()
    local device = "/dev/mapper/crypt"
    local function boot(append)
      linux.boot { append = "console=ttyS0 " .. append }
      linux.run(('map crypt 2048 crypt "aes-xts-plain64 %s 0 %s 0"'):format(rig.XTS_KEY, rig.DRIVE))
    end
    local function time_of_read()
      return linux.run(("pattern %s read size=256K jobs=1 requests=64"):format(device)):match("in (%d+) ns") / 64
    end
    boot("initcall_blacklist=zkn_aes_init")
    linux.run("fill " .. device .. " size=256K sync=1")
    local generic = time_of_read()
    boot("")
    linux.run("check " .. device .. " size=256K")
    local ours = time_of_read()
    sim.metric("read of 4 KiB with tables (ns)", generic)
    sim.metric("read of 4 KiB with the driver (ns)", ours)
    assert(ours < generic / 2, "the driver saves little")
  end,
}
