-- One bit of a block of ext4's own metadata is flipped on the flash while the machine is off.

local SHIELDED = catalog.having("dshield", catalog.family "nvme-plain")
local DRIVE = "/dev/nvme0n1"

local function debugfs(request) return debian.run(("debugfs -R '%s' %s"):format(request, DRIVE)) end

-- Each finds a byte, as its block and its offset in that, and has a command that shows the byte's meaning.
local TARGETS = {
  {
    name = "a directory entry", command = "ls /mnt/accounts", honest = "alice\n", forged = "`lice\n",
    locate = function() return tonumber((debugfs("blocks /accounts"))), 32 end,
  },
  {
    name = "an inode's mode", command = "stat -c %a /mnt/accounts/alice", honest = "600\n", forged = "601\n",
    locate = function()
      local block, offset = debugfs("imap /accounts/alice"):match("block (%d+), offset (0x%x+)")
      return tonumber(block), tonumber(offset)
    end,
  },
}

-- The file system has no checksums, which a forger would recompute. The file's inode has a block apart from the root's.
local function make_file_system()
  debian.run(([[
    mkfs.ext4 -qF -b 4096 -O ^metadata_csum -E nodiscard,lazy_itable_init=0 %s 8M && mount %s /mnt && cd /mnt &&
    mkdir accounts && touch $(seq 32) accounts/alice && chmod 600 accounts/alice && cd / && umount /mnt
  ]]):format(DRIVE, DRIVE))
end

-- Writes the block again, and returns what crossed the link, by which it is found on the flash.
local function stored_form(block)
  local stored
  debian.run(("dd if=%s of=/tmp/block bs=4K skip=%d count=1 iflag=direct"):format(DRIVE, block))
  attacker.tap("pcie", function(bytes, towards)
    if towards == "drive" and #bytes == 4096 then stored = stored or bytes end
  end)
  debian.run(("dd if=/tmp/block of=%s bs=4K seek=%d oflag=direct conv=fsync"):format(DRIVE, block))
  attacker.tap("pcie", nil)
  return stored
end

-- The flash keeps earlier copies of a plain block too, so the bit is flipped in each.
local function forge(stored, offset)
  local sector, copies = stored:sub(offset - offset % 512 + 1, offset - offset % 512 + 512), 0
  for place in function() return attacker.find("flash", sector) end do
    attacker.flip("flash", place + offset % 512, { reseal = true })
    copies = copies + 1
  end
  assert(copies > 0, "the block is not on the flash")
end

for _, case in ipairs { { TARGETS[1], "patched" }, { TARGETS[2], "patched" }, { TARGETS[1] } } do
  local target, kernel = table.unpack(case)
  scenario {
    name = ("a forgery of %s is an I/O error or a machine check, under %s kernel")
      :format(target.name, kernel and "our" or "Debian's"),
    platforms = kernel and { "nvme-plain", table.unpack(SHIELDED) } or { "dshield-hyb" },
    set = { ["host.harts"] = 1, ["host.ram.for_kernel"] = "256MiB" },
    fast_forward = true,
    run = function()
      if sim.has "drive-encryption" then sim.skip("it finds the block on the flash by what crossed the link") end
      -- A command fails as a whole, so reading inodes ahead would take the root's down with the forged one.
      local function show()
        return (debian.run(("mount -o ro,inode_readahead_blks=0 %s /mnt && %s && umount /mnt")
          :format(DRIVE, target.command)))
      end
      debian.boot { kernel = kernel }
      make_file_system()
      local block, offset = target.locate()
      local stored = stored_form(block)
      expect.equal(show(), target.honest)
      debian.shut_down()

      forge(stored, offset)
      debian.boot { kernel = kernel }
      if sim.has "dshield-hybrid" then
        local report = expect.fails(show, "machine check: ")
        assert(report:find("MAC") and report:find("ext4"), report)
      elseif sim.has "dshield" then
        expect.fails(show, "Input/output error")
        expect.equal(debian.run("ls -d /mnt/lost+found"), "/mnt/lost+found\n", "the rest of the file system")
      else
        expect.equal(show(), target.forged)
      end
      expect.equal(sim.stat("scoreboard.alarms") > 0, sim.has "dshield", "an alarm")
      sim.measure() -- It is not about time, so all of it is fast-forwarded.
    end,
  }
end
