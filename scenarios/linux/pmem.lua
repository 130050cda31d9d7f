-- Linux on RISC-V never cleans a line of /dev/pmem0, so the hardware has to make its stores durable by its next fence.

local rig = require "_rig"

local WAYS = {
  ["the default settings"] = {},
  eADR = { ["host.eadr"] = true },
  ["strict persistency"] = { ["host.persistency"] = "strict" },
}

for way, set in pairs(WAYS) do
  scenario {
    name = "/dev/pmem0 keeps what fsync has returned for across a power cut, with " .. way,
    platforms = { "imiv" },
    set = set,
    run = function()
      linux.boot()
      expect.equal(tonumber(linux.run("cat /sys/block/pmem0/size")) * 512, math.min(16 << 30, pmem.size()), "its size")
      linux.run("fill /dev/pmem0 size=256K sync=1")
      linux.run("fill /dev/pmem0 offset=16383M size=256K sync=1")
      power.cut()
      linux.boot()
      linux.run("check /dev/pmem0 size=256K")
      linux.run("check /dev/pmem0 offset=16383M size=256K")
      rig.expect_quiet_log()
      local plaintext = string.pack("<i8i8", (1 << 40) * 0x9e3779b97f4a7c15, (1 + (1 << 40)) * 0x9e3779b97f4a7c15)
      power.cycle()
      expect.equal(pmem.load(0, 16), plaintext, "what the agent loads")
      expect.equal(attacker.find("nvdimm", plaintext), nil, "plaintext in the module")

      pmem.store(0, "not cleaned")
      sim.wait("1ms")
      power.cycle()
      expect.equal(pmem.load(0, 11) == "not cleaned", next(set) ~= nil, "a store of the agent's was durable")
    end,
  }
end

scenario {
  name = "so does a direct write, on four harts and under any outcome of the cut",
  platforms = { "nvm-plain", "fsencr" },
  set = { ["host.harts"] = 4, ["nvdimm.capacity"] = "64MiB" },
  run = function()
    linux.boot()
    power.explore {
      work = function() linux.run("fill /dev/pmem0 size=8K direct=1 sync=1") end,
      one_in = 1 << 40,
      check = function()
        linux.boot()
        linux.run("check /dev/pmem0 size=8K")
      end,
    }
  end,
}

scenario {
  name = "persistent memory has DAX unless its page descriptors would crowd RAM",
  platforms = { "nvm-plain" },
  set = { ["host.harts"] = 1 },
  sweep = { ["nvdimm.capacity"] = { "64MiB", "16GiB" } },
  run = function()
    linux.boot()
    expect.equal(linux.run("cat /sys/block/pmem0/queue/dax"), pmem.size() < 1 << 30 and "1\n" or "0\n")
  end,
}
