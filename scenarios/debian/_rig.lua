-- What the scenarios here share. They need `./dev debian`, which also installs the host's tools that they call.

local _, path = ...
local linux_path = path:match("^(.-)[^/]*$") .. "../linux/_rig.lua"
local linux_rig = loadfile(linux_path)("_rig", linux_path)

local rig = { DRIVE = linux_rig.DRIVE, outside = linux_rig.outside, temporary = linux_rig.temporary,
  expect_text = linux_rig.expect_text, is_expected_of_patched = linux_rig.is_expected }

-- COFFER_KERNEL=patched, or the path of an image, tries another kernel than Debian's own.
function rig.boot(share) debian.boot { kernel = os.getenv("COFFER_KERNEL"), share = share } end

-- A new folder, which is removed when the variable that holds it goes out of scope.
function rig.temporary_folder()
  local _, name = rig.outside("mktemp", "-d")
  local function remove(self) rig.outside("rm", "-r", self.path) end
  return setmetatable({ path = name:match("[^\n]+") }, { __close = remove })
end

-- The simulator that runs this scenario, for a test of its command line. A file of /proc/self would tell too, but
-- would differ each time, so that `--resume` could never keep the run.
function rig.coffer()
  local parent <close> = assert(io.popen("echo $PPID"))
  return "/proc/" .. parent:read("n") .. "/exe"
end

-- The modules have lost their signatures, RISC-V warns of any persistent memory, and Linux warns once of a command
-- that it passes through to a drive without scatter-gather lists.
local function is_expected_of_stock(line)
  return line:find("tainting kernel") or line:find("unable to guarantee persistence") or
    line:find("using unchecked data buffer")
end

function rig.expect_quiet_log(is_expected)
  for line in debian.run("dmesg --level emerg,alert,crit,err,warn"):gmatch("[^\n]+") do
    assert((is_expected or is_expected_of_stock)(line), line)
  end
end

return rig
