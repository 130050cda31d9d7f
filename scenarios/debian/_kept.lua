-- What the studies make once for many runs, such as programs and images. It is kept in the guest's folder.

local folder = debug.getinfo(1, "S").source:match("^@(.-)[^/]*$")
local rig = loadfile(folder .. "_rig.lua")("_rig", folder .. "_rig.lua")

local kept = { GUEST = (os.getenv("XDG_CACHE_HOME") or os.getenv("HOME") .. "/.cache") .. "/coffer/debian" }
kept.FOLDER = kept.GUEST .. "/studies"

-- The folder with the sources of our programs. An installed Coffer has them in its SDK. The path is part of a recipe,
-- so it must be the same for every study, or one would make anew what another is using.
function kept.sources()
  local script = 'cd -P "$1/firmware/apps" 2>/dev/null || cd -P "$1/sdk/firmware/apps"; printf %s "$PWD"'
  local ok, path = rig.outside("sh", "-ec", script, "sh", folder .. "../..")
  assert(ok, path)
  return path
end

-- Runs a command of this machine's, unless it has made `target` before from the same words and the same `inputs`, which
-- are patterns of files. Runs that want one target together wait for the first. Returns the target.
function kept.make(target, inputs, ...)
  assert(rig.outside("sh", "-ec", [[
    target=$1 inputs=$2 && shift 2
    mkdir -p "${target%/*}" && exec 9>"$target.lock" && flock 9
    recipe=$({ echo "$@" | sed 's|/proc/[0-9]*/exe||' && IFS=: && cat $inputs; } | sha256sum)
    [ -e "$target" ] && [ "$recipe" = "$(cat "$target.recipe")" ] && exit
    rm -rf "$target" && : >"$target.recipe"
    "$@" </dev/null
    echo "$recipe" >"$target.recipe"]], "sh", target, kept.GUEST .. "/recipe:" .. table.concat(inputs, ":"), ...))
  return target
end

-- Runs a script in a guest on `ssd-plain`, which has the kept files at /share and its drive's name in $drive. The file
-- then has the first `size` bytes of that drive. Returns its path.
function kept.image(file, inputs, size, script)
  local megabytes = (size - 1) // (1 << 20) + 1
  return kept.make(kept.FOLDER .. "/" .. file, inputs, rig.coffer(), "debian", "--kernel", "patched",
    "--share", kept.FOLDER, "--set", "ssd.capacity=" .. math.max(4 * megabytes, 1024) .. "MiB",
    "--set", "host.ram.size=512MiB", "--", "sh", "-ec", ([[drive=%s
      %s
      dd if=$drive of=/share/%s bs=1M count=%d iflag=direct conv=sparse]]):format(rig.DRIVE, script, file, megabytes))
end

return kept
