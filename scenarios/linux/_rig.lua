-- What the scenarios here share. They need `./dev linux`, which also installs the host's tools that they call.

local _, path = ...
local folder = path:match("^(.-)[^/]*$")

local rig = { DRIVE = "/dev/nvme0n1", SHIELDED = catalog.having("dshield", catalog.family "nvme-plain") }
rig.XTS_KEY = ("0123456789abcdef"):rep(2) .. ("fedcba9876543210"):rep(2) -- XTS-AES-128, as the firmware's layers have

-- Runs a program on the machine that simulates. Returns whether it succeeded, and what it printed.
function rig.outside(...)
  local words = {}
  for index, word in ipairs { ... } do words[index] = "'" .. tostring(word):gsub("'", [['\'']]) .. "'" end
  local pipe = assert(io.popen(table.concat(words, " ") .. " 2>&1"))
  local output = pipe:read("a")
  return pipe:close() == true, output
end

-- A name for a file, which is removed when the variable that holds it goes out of scope.
function rig.temporary()
  return setmetatable({ path = os.tmpname() }, { __close = function(self) os.remove(self.path) end })
end

-- The same bytes each time, so that runs repeat.
function rig.make_ext4(image, size)
  local id = "c0ffe000-0000-4000-8000-000000000000"
  assert(rig.outside("env", "E2FSPROGS_FAKE_TIME=1", "/sbin/mke2fs", "-qF", "-t", "ext4", "-b", 4096, "-U", id,
    "-E", "lazy_itable_init=0,hash_seed=" .. id, image, size))
end

function rig.compile(source, program)
  assert(rig.outside("riscv64-linux-gnu-gcc", "-O2", "-static", "-o", program, folder .. source, "-lm"))
end

function rig.expect_text(text, part) assert(text:find(part, 1, true), ("'%s' is not in:\n%s"):format(part, text)) end

-- The warnings that are about the kernel's own build. On RISC-V it gives the second for any persistent memory.
function rig.is_expected(line)
  return line:find("Kernel memory protection not selected") or line:find("unable to guarantee persistence")
end

function rig.expect_quiet_log()
  for line in linux.run("dmesg"):gmatch("[^\n]+") do
    -- Levels 0 to 4 are emergencies to warnings.
    assert(not line:find("^<[0-4]>") or rig.is_expected(line), line)
    assert(not line:lower():find("timeout") and not line:lower():find("error"), line)
  end
end

function rig.power_off()
  console.type("poweroff\n")
  expect.equal(console.wait_for_end(), 0, "the finisher's status")
end

return rig
