-- What the scenarios of FsEncr under Linux share: a small machine, and an fscrypt directory on ext4 with DAX.

local _, path = ...
local folder = path:match("^(.-)[^/]*$")
local tools = loadfile(folder .. "_rig.lua")("_rig", folder .. "_rig.lua")

local rig = { VAULT = "/mnt/vault", PASSPHRASE = "correct horse", expect_text = tools.expect_text }
rig.thief = dofile(folder .. "../fsencr/_thief.lua")

function rig.small(more)
  local set = { ["host.harts"] = 1, ["host.ram.size"] = "256MiB", ["host.pmem.for_dax"] = "16MiB",
    ["nvdimm.capacity"] = "32MiB" }
  for name, value in pairs(more or {}) do set[name] = value end
  return set
end

function rig.boot() debian.boot { kernel = "patched" } end

function rig.mount(options) debian.run(("mount -o %s /dev/pmem0 /mnt"):format(options or "dax")) end

-- Left to itself, Linux would zero the table of inodes at a random time, amid whatever was then being measured.
function rig.format(options)
  debian.run("mkfs.ext4 -qF -b 4096 -O encrypt -N 1024 -E lazy_itable_init=0 /dev/pmem0")
  rig.mount(options)
end

-- The root's changes do not outlast a boot, so the tool is set up after each. It hashes a passphrase for 1 ms.
local function fscrypt(command, passphrase)
  return debian.run("test -f /etc/fscrypt.conf || fscrypt setup --quiet --time=1ms </dev/null; fscrypt " .. command,
    { input = (passphrase or rig.PASSPHRASE) .. "\n" })
end

function rig.make_vault(protector)
  debian.run("mkdir " .. rig.VAULT)
  fscrypt("setup --quiet /mnt || test -d /mnt/.fscrypt")
  fscrypt(("encrypt --quiet --source=custom_passphrase --name=%s %s"):format(protector or "owner", rig.VAULT))
end

-- In place of fscrypt's directory, one that eCryptfs covers.
function rig.make_ecryptfs()
  debian.run("mkdir " .. rig.VAULT)
  debian.run(("mount -t ecryptfs -o key=passphrase:passphrase_passwd=horse,no_sig_cache,ecryptfs_cipher=aes," ..
    "ecryptfs_key_bytes=16,ecryptfs_passthrough=n,ecryptfs_enable_filename_crypto=n %s %s")
    :format(rig.VAULT, rig.VAULT))
end

function rig.unlock(passphrase) fscrypt("unlock --quiet " .. rig.VAULT, passphrase) end

function rig.lock() fscrypt("lock --quiet " .. rig.VAULT) end

function rig.start(options)
  rig.boot()
  rig.format(options)
  rig.make_vault()
end

-- Compiles _fsencr_NAME.c. The function that it returns puts the program in a running guest, as /tmp/NAME.
function rig.program(name)
  debian.require { kernel = "patched" }
  local output <close> = tools.temporary()
  assert(tools.outside("riscv64-linux-gnu-gcc", "-O2", "-s", "-D_GNU_SOURCE", "-o", output.path,
    ("%s_fsencr_%s.c"):format(folder, name)))
  local file <close> = assert(io.open(output.path, "rb"))
  local bytes = file:read("a")
  return function() debian.run(("cat >/tmp/%s && chmod +x /tmp/%s"):format(name, name), { input = bytes }) end
end

-- Where the file's first block lies in persistent memory.
function rig.offset_of(file)
  return 4096 * tonumber(debian.run("sync; filefrag -e " .. file):match("\n%s*0:%s*0%.%.%s*%d+:%s*(%d+)"))
end

-- Whether root finds the text on the raw device, which the controller decrypts with the memory's key alone.
function rig.is_on_device(text)
  return debian.run(("sync; dd if=/dev/pmem0 bs=1M iflag=direct status=none | grep -caF '%s' || true"):format(text))
    ~= "0\n"
end

function rig.expect_sound()
  debian.run("umount /mnt && e2fsck -fn /dev/pmem0 >&2")
  tools.expect_quiet_log(tools.is_expected_of_patched)
end

return rig
