-- What the scenarios on files and their keys share.

local _, own = ...
local rig = { papers = dofile(own:match("^(.-)[^/]*$") .. "../common/_papers.lua") }

rig.SECRET = string.rep("Salary of Alice: 99,000 a year. ", 2)
rig.ALICE, rig.EVE, rig.ROOT = { user = 1000 }, { user = 1001 }, { user = 0 }

-- A machine that is quick to boot and to copy. The module keeps its size unless `settings` says otherwise.
function rig.small(settings)
  local set = {
    ["host.harts"] = 2, ["host.cache.l2.size"] = "64KiB", ["host.cache.l3.size"] = "256KiB",
    ["host.files.kdf_rounds"] = 2,
  }
  for name, value in pairs(settings or {}) do set[name] = value end
  return set
end

-- Writes Alice's file, and returns where its first page is and its handle.
function rig.write_secret(path)
  file.write(path, 0, rig.SECRET, "alice", rig.ALICE)
  local status = file.stat(path, rig.ALICE)
  return status.pages[1], status.handle
end

function rig.read_secret(path) return file.read(path, 0, #rig.SECRET, "alice", rig.ALICE) end

return rig
