-- The Debian guest as D-Shield's studies use it: our programs for it, Linux's layers of encryption, and disk images.
--
-- Filling a drive through caches and secure memory takes far longer than the measurement that follows. So an image is
-- made once, by a guest on `ssd-plain`, and each run imports it. Images and programs are kept in the guest's folder.

local _, path = ...
local folder = path:match("^(.-)[^/]*$")
local rig = loadfile(folder .. "../debian/_rig.lua")("_rig", folder .. "../debian/_rig.lua")
local kept = dofile(folder .. "../debian/_kept.lua")

local PROGRAMS = kept.FOLDER .. "/programs"

local guest = {}

local function make_programs()
  local apps = kept.sources()
  local build = apps .. "/build-for-debian"
  kept.make(PROGRAMS, { build, apps .. "/common/*", apps .. "/storage/*/*", apps .. "/ycsb/*" },
    "bash", build, kept.GUEST .. "/sysroot", PROGRAMS)
end

-- Layers

local function key(bytes) return ("0123456789abcdeffedcba9876543210a5"):rep(6):sub(1, 2 * bytes) end

-- The words of `dmsetup create`, without udev.
local function map(name, sectors, target)
  return ("dmsetup --noudevsync create %s --table '0 %d %s' && dmsetup mknodes"):format(name, sectors, target)
end

-- Each gives the command that makes /dev/mapper/crypt for an image. The tables are those that cryptsetup makes, with
-- `--integrity hmac-sha256` for the second. `mode` is dm-integrity's: J for its journal, or D to write past it.
local LAYERS = {
  ["dm-crypt"] = function(image)
    return map("crypt", image.size // 512, ("crypt aes-xts-plain64 %s 0 %s 0"):format(key(image.key_bytes), rig.DRIVE))
  end,
  ["dm-integrity"] = function(image, mode)
    local sectors = image.size // 512
    local tags = ("integrity %s 0 32 %s 1 journal_sectors:%d"):format(rig.DRIVE, mode, image.journal // 512)
    local crypt = "crypt capi:authenc(hmac(sha256),xts(aes))-plain64 %s 0 /dev/mapper/tags 0 1 integrity:32:aead"
    return map("tags", sectors, tags) .. " && " .. map("crypt", sectors, crypt:format(key(image.key_bytes + 32)))
  end,
}
local MAPPED = "/dev/mapper/crypt"

-- The kernel's words that take the cores' instructions for AES from dm-crypt, or those for SHA-256 from dm-integrity.
function guest.without_instructions(layer)
  return "initcall_blacklist=" .. (layer == "dm-crypt" and "zkn_aes_init" or "zkn_sha256_init")
end

-- Images

local FILL = "fio --name=fill --filename=$drive --rw=write --bs=1M --direct=1 --size=%dk"
local LOAD = [[
  mke2fs -q -t ext4 -b 4096 -N 2048 -E nodiscard,lazy_itable_init=0,lazy_journal_init=0 $drive %dk
  mount $drive /mnt
  (cd /mnt; PATH=$PATH:/share/programs; %s)
  umount /mnt]]

local function make_plain(image)
  return kept.image(image.name .. ".img", { image.load and PROGRAMS .. ".recipe" }, image.size,
    (image.load and LOAD or FILL):format(image.size >> 10, image.load))
end

-- The same blocks, so that files lie alike under each layer. dm-integrity adds its journal, and a sixteenth for tags,
-- which it lays before each 16 MiB of data.
local function make_layered(image, layer)
  local plain = make_plain(image)
  local copy = ("dd if=/share/%s.img of=%s bs=1M count=%dB oflag=direct"):format(image.name, MAPPED, image.size)
  local added = layer == "dm-integrity" and image.journal + image.size // 16 + (2 << 20) or 0
  return kept.image(("%s.%s.img"):format(image.name, layer), { plain .. ".recipe" }, image.size + added + (1 << 20),
    ("%s\n%s\ndmsetup --noudevsync remove_all"):format(LAYERS[layer](image, "D"), copy))
end

-- Puts an image on the drive, under a layer if one is named, or skips the run if there is no guest. An image has a
-- `name`, a `size`, the `key_bytes` of XTS, and the `journal` and `tag_cache` of dm-integrity. With `load` it is ext4,
-- which that script has filled; without, it is all written with noise.
--
-- Returns what boots the guest, with these words for its kernel, and gives the device that has the image. A file system
-- is then mounted on /mnt, and our programs are in /usr/local/bin.
function guest.install(image, layer)
  debian.require { kernel = "patched" }
  make_programs()
  host.import(layer and make_layered(image, layer) or make_plain(image))
  local is_up = false
  return function(append)
    if is_up then debian.shut_down() end
    debian.boot { kernel = "patched", share = PROGRAMS, append = append }
    is_up = true
    if layer then
      debian.run(("echo %d >/sys/module/dm_bufio/parameters/max_cache_size_bytes"):format(image.tag_cache))
      debian.run(LAYERS[layer](image, "J"))
    end
    local device = layer and MAPPED or rig.DRIVE
    if image.load then
      -- In RAM, where a shortage of memory cannot evict them.
      debian.run("mount " .. device .. " /mnt && mount -t tmpfs none /usr/local/bin && cp * /usr/local/bin")
    end
    return device
  end
end

return guest
