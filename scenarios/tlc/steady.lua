-- `--precondition steady` against really writing.

local drives = require "_drives"

local CAPACITY = drives.IS_FULL_SIZE and "1GiB" or "192MiB"
local DRIVES = {
  { platform = "ssd-plain", set = { ["ssd.capacity"] = drives.IS_FULL_SIZE and "1GiB" or "64MiB" } },
  {
    platform = "tlc-plain",
    set = drives.settings(drives.SMALL, { capacity = CAPACITY, ["ftl.spare"] = drives.IS_FULL_SIZE and 0.15 or 0.3 }),
  },
}

for _, drive in ipairs(drives.IS_FULL_SIZE and DRIVES or { DRIVES[2] }) do
  local found = {}
  for _, how in ipairs { "written", "steady" } do
    scenario {
      name = ("random writes after `%s`, on %s"):format(how, drive.platform),
      platforms = { drive.platform },
      set = drive.set,
      run = function()
        host.precondition(how)
        drives.fio { rw = "randwrite", bs = "4k", iodepth = 32, norandommap = true, io_size = host.blocks() * 512 // 2 }
        sim.metric("write amplification", sim.stat "flash.write_amplification")
        sim.metric("mean latency (us)", sim.stat "io.mean_ns" / 1000)
      end,
      compare = function(runs)
        found[how] = runs[1].metrics
        if not (found.written and found.steady) then return end
        for _, name in ipairs { "write amplification", "mean latency (us)" } do
          expect.near(found.steady[name], found.written[name], drives.IS_FULL_SIZE and "5%" or "10%", name)
        end
        assert(found.steady["write amplification"] > 2, "the drive is not aged")
      end,
    }
  end
end

scenario {
  name = "an aged drive holds real bytes, and goes on through collection, trims and cuts",
  platforms = { "ssd-plain", "fessd", "dshield", table.unpack(drives.FAMILY) },
  set = drives.settings(drives.TINY, {
    ["nand.cell"] = "tlc", ["nand.plane_rule"] = "same-page", ["nand.bad_blocks"] = 1, capacity = "8MiB",
  }),
  run = function()
    host.precondition "steady"
    drives.verify_all()
    local is_plain = not sim.has "drive-encryption" and not sim.has "block-encryption"
    expect.equal(attacker.find("flash", host.read(800, 1)) ~= nil, is_plain, "plaintext on the flash")

    drives.fio { rw = "randwrite", bs = "4k", iodepth = 8, io_size = "1M", norandommap = true }
    assert(sim.stat "ssd.nand.erases" > 0, "nothing was collected")
    host.trim(100, 1000)
    power.cycle()
    drives.verify_all()
  end,
}
