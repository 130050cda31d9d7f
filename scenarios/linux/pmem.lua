-- Linux on RISC-V never writes /dev/pmem0 back from the caches, so the hardware has to make its stores durable.

local rig = require "_rig"

local function fill_and_cut()
  linux.boot()
  expect.equal(tonumber(linux.run("cat /sys/block/pmem0/size")) * 512, math.min(16 << 30, pmem.size()), "the window")
  linux.run("fill /dev/pmem0 size=256K sync=1")
  linux.run("fill /dev/pmem0 offset=16383M size=256K sync=1")
  power.cut()
  linux.boot()
end

local WAYS = { eADR = { ["host.eadr"] = true }, ["strict persistency"] = { ["host.persistency"] = "strict" } }

for way, set in pairs(WAYS) do
  scenario {
    name = "/dev/pmem0 keeps its data across a power cut with " .. way,
    platforms = { "imiv" },
    set = set,
    run = function()
      fill_and_cut()
      linux.run("check /dev/pmem0 size=256K")
      linux.run("check /dev/pmem0 offset=16383M size=256K")
      rig.expect_quiet_log()
      local plaintext = string.pack("<i8i8", (1 << 40) * 0x9e3779b97f4a7c15, (1 + (1 << 40)) * 0x9e3779b97f4a7c15)
      power.cycle()
      expect.equal(pmem.load(0, 16), plaintext, "what the agent loads")
      expect.equal(attacker.find("nvdimm", plaintext), nil, "plaintext in the module")
    end,
  }
end

scenario {
  name = "with neither, it loses what was still in the caches",
  platforms = { "imiv" },
  run = function()
    fill_and_cut()
    expect.fails(function() linux.run("check /dev/pmem0 offset=16383M size=256K") end, "wrong data")
  end,
}
