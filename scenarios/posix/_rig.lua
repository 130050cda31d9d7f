-- What the scenarios on POSIX programs share. Their checks are in firmware/apps/posix/exercise.
local _, own = ...
local files = dofile(own:match("^(.-)[^/]*$") .. "../files/_rig.lua")
local rig = { passphrase = files.passphrase, read = files.read, write = files.write }

-- What four threads leave in a file or an object.
rig.NUMBERED_PAGES = ("0123"):gsub(".", function(digit) return digit:rep(files.PAGE) end)

-- One platform for each cipher of the file system.
rig.CIPHERS = { "dax-plain", "fsencr", "dax-swcrypt" }

-- On a small machine, which has two harts and is LOaPP's unless the fields say otherwise.
function rig.scenario(fields)
  fields.platforms, fields.set = fields.platforms or { "loapp-sp" }, fields.set or {}
  fields.set["host.harts"] = fields.set["host.harts"] or 2
  files.scenario(fields)
end

-- Returns what it printed. It fails if any of its checks does.
function rig.exercise(...) return host.exec("posix-exercise", ...) end

function rig.exercise_with_passphrase(...) return rig.exercise("env:COFFER_PASSPHRASE=" .. rig.passphrase, ...) end

return rig
