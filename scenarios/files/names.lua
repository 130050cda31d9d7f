-- Directories, users and modes, and what the kernel makes of memory that is not a sound file system.

tags { "nightly" }

local rig = require "_rig"
local secret = rig.passphrase
local root, stranger, colleague = { user = 0 }, { user = 2000 }, { user = 2000, group = 1000 }

local function fails(text, call, ...)
  local arguments = table.pack(...)
  expect.fails(function() call(table.unpack(arguments, 1, arguments.n)) end, text)
end

rig.scenario {
  name = "directories nest, and rename replaces",
  run = function()
    local longest = ("n"):rep(255)
    file.mkdir("/d")
    file.mkdir("/d/e")
    rig.write("/d/e/" .. longest, "deep")
    rig.write("/top", "top")
    file.rename("/d/e", "/moved")
    expect.equal(file.list("/"), { "d", "moved", "top" })
    file.rename("/moved/" .. longest, "/top")
    expect.equal(rig.read("top"), "deep")
    expect.equal(file.list("/moved"), {})
    file.rename("/moved", "/d/e")

    fails("exists", file.mkdir, "/top")
    fails("not empty", file.remove, "/d")
    fails("invalid", file.rename, "/d", "/d/e/f")
    fails("invalid", file.remove, "/")
    fails("is a directory", file.rename, "/top", "/d")
    fails("is a directory", rig.read, "/d")
    fails("not a directory", rig.write, "/top/x", "x")
    fails("no such", rig.write, "/none/x", "x")
    for _, path in ipairs { "", "/d/..", "/.", "/n" .. longest } do fails("a name has", file.stat, path) end
    local census = file.check()
    expect.equal({ census.files, census.directories, census.used_blocks }, { 1, 2, 1 })
  end,
}

rig.scenario {
  name = "a directory keeps its entries while others come and go",
  platforms = { "dax-plain" },
  run = function()
    local present = {}
    for _ = 1, 1500 do
      local name = tostring(math.random(300))
      if present[name] then file.remove(name) else file.mkdir(name) end
      present[name] = not present[name] or nil
    end
    local expected = {}
    for name in pairs(present) do expected[#expected + 1] = name end
    expect.equal(file.list("/"), expected)
    expect.equal(file.check().directories, #expected)
  end,
}

rig.scenario {
  name = "modes say who may do what, and a change of owner leaves the key alone",
  run = function()
    file.mkdir("/d", { mode = "750" })
    rig.write("/d/a", "text", { mode = "640" })
    rig.write("/top", "text", { mode = "666" })
    expect.equal(rig.read("/d/a", colleague), "text")
    fails("denied", rig.write, "/d/a", "x", colleague)
    fails("denied", rig.write, "/d/b", "x", colleague)
    fails("denied", file.remove, "/d/a", colleague)
    fails("denied", file.stat, "/d/a", stranger)
    fails("denied", file.list, "/d", stranger)
    fails("denied", file.remove, "/top", stranger)
    fails("denied", file.chmod, "/top", "777", stranger)
    fails("denied", file.rekey, "/top", secret, stranger)
    fails("denied", file.chown, "/top", 2000, 1000)
    fails("not open, or not for that", function() file.open("/top", secret, { read_only = true }):store(0, "x") end)

    local before = file.stat("/d/a")
    file.chmod("/d", "701")
    file.chown("/d/a", 2000, 2000, root)
    expect.equal(rig.read("/d/a", stranger), "text")
    fails("denied", rig.read, "/d/a")
    expect.equal(rig.read("/d/a", root), "text")
    before.user, before.group = 2000, 2000
    expect.equal(file.stat("/d/a"), before)
    expect.equal(before.mode, "640")
  end,
}

rig.scenario {
  name = "memory that holds something else is left alone until it is formatted",
  run = function()
    rig.poke(128, "precious")
    fails("not a file system", rig.write, "/a", "x")
    expect.equal(pmem.load(0, 8192), rig.zeros(128) .. "precious" .. rig.zeros(8192 - 136))
    file.format()
    rig.write("/a", sim.random(5 * rig.PAGE))
    local held = file.open("/a", secret)
    fails("close it first", file.format)
    held:close()

    rig.poke(8, string.pack("I4", 2))
    power.cycle()
    fails("another version", rig.read, "/a")
    file.format()
    file.write("/b", 2000 * rig.PAGE, "over the old file's blocks", secret)
    expect.equal(file.read("/b", 2000 * rig.PAGE, 4, secret), "over")
    expect.equal(file.check().files, 1)
  end,
}

rig.scenario {
  name = "the check finds damage, and no damage hangs the kernel",
  platforms = { "dax-plain", "dax-swcrypt" },
  run = function()
    local a, b = rig.inode(2), rig.inode(3)
    rig.write("/a", "one page")
    rig.write("/b", sim.random(2 * rig.PAGE))
    local function word(value) return string.pack("I4", value) end
    for _, damage in ipairs {
      { "two owners", a + 32, word(file.stat("/b").pages[1] // rig.PAGE) },
      { "marked free", rig.BITMAP, "\0" },
      { "no owner", rig.BITMAP + 8, "\1" },
      { "beyond its size", b + 40, word(1) },
      { "another file's", b + 48, word(1) },
      { "does not lead to it", a + 256, "z" },
      { "damaged", a + 24, word(2) .. word(2) },
      { "not as listed", rig.STATE + 24, word(2) },
    } do
      local text, offset, bytes = table.unpack(damage)
      local sound = pmem.load(offset, #bytes)
      rig.poke(offset, bytes)
      fails(text, file.check)
      rig.poke(offset, sound)
      file.check()
    end

    local places = { rig.STATE, rig.inode(1), a, b, rig.BITMAP, rig.PAGE, file.stat("/b").pages[1] - rig.PAGE }
    for _ = 1, rig.full_size and 500 or 15 do
      file.format()
      rig.write("/a", "one page")
      rig.write("/b", sim.random(2 * rig.PAGE))
      for _ = 1, 4 do
        rig.poke(places[math.random(#places)] + 4 * math.random(0, 13),
          math.random(2) == 1 and sim.random(4) or word(math.random(0, 4)))
      end
      power.cycle()
      for _, call in ipairs {
        file.check, function() file.list("/") end, function() file.copy("/b", "/c", secret) end,
        function() file.rename("/a", "/b") end, function() file.remove("/b") end,
      } do pcall(call) end
    end
  end,
}

rig.scenario {
  name = "a line that was tampered with is an I/O error, and all else goes on working",
  platforms = { "dax-memcrypt", "fsencr" },
  run = function()
    for _, name in ipairs { "/faulty", "/inode", "/sound" } do rig.write(name, ("x"):rep(rig.PAGE)) end
    local page = file.stat("/faulty").pages[1]
    power.cut()
    attacker.flip("nvdimm", attacker.locate(page).data)
    attacker.flip("nvdimm", attacker.locate(rig.inode(3) + 256).data)
    power.on()
    local error = ("bus error at offset %#x"):format(page)
    fails(error, rig.read, "/faulty")
    fails(error, host.exec, "exercise", "fault", "load")
    local held = file.open("/faulty", secret)
    fails(error, held.load, held, 0, 8)
    expect.equal(held:load(64, 2), "xx")
    held:close()
    fails(("bus error at offset %#x"):format(rig.inode(3) + 256), rig.read, "/inode")
    file.copy("/sound", "/copy", secret)
    expect.equal(rig.read("/copy"), ("x"):rep(rig.PAGE))
    file.remove("/faulty")
  end,
}

rig.scenario {
  name = "a write-back that fails is an error at the fence, the program's or the kernel's, and only there",
  platforms = { "nvm-bmt" },
  set = { ["host.harts"] = 3, ["nvm.counter_cache.size"] = "1KiB" },
  run = function()
    for name, make_durable in pairs {
      ["/by-program"] = function(held) held:persist(0, 8) end,
      ["/by-kernel"] = function(held) held:sync() end,
    } do
      local held = file.open(name, secret)
      held:write(0, "old text")
      local page = file.stat(name).pages[1]
      held:store(0, "new text")
      for other = 0, 63 do pmem.load((32 << 20) + other * rig.PAGE + #name * 64, 8) end -- Its counters leave the chip.
      attacker.flip("nvdimm", attacker.locate(page).counters)
      fails(("bus error at offset %#x"):format(page), make_durable, held)
      held:close()
      file.rename(name, name .. "-lost")
    end
    expect.equal(host.exec("exercise", "share", 3, 2), "150 turns\n")
    file.check()
  end,
}
