-- What files hold, through system calls and through mappings.

tags { "nightly" }

local rig = require "_rig"
local PAGE, secret, zeros = rig.PAGE, rig.passphrase, rig.zeros

local function round_trip()
  local data = sim.random(3 * PAGE + 100)
  file.write("/a", 50, data, secret)
  expect.equal(rig.read("/a"), zeros(50) .. data)
  power.cycle()
  expect.equal(file.read("/a", 50, #data, secret), data)
  expect.equal(file.read("/a", 1 << 20, 10, secret), "")
  file.remove("/a")
  expect.fails(function() rig.read("/a") end, "no such file")
  expect.equal(file.check().used_blocks, 0)
end

rig.scenario { name = "a file is there after a cut, and gone when it is removed", run = round_trip }

scenario {
  name = "files work on a module of 512 GiB too, beside programs without the kernel",
  platforms = { "nvm-plain", "nvm-bmt", "imiv" },
  run = function()
    round_trip()
    expect.fails(function() host.exec("copy") end, "usage")
    round_trip()
  end,
}

rig.scenario {
  name = "write() and mmap agree, at once and after a cut",
  run = function()
    local a, b = file.open("/a", secret), file.open("/a", secret)
    local written, stored = sim.random(2 * PAGE), sim.random(300)
    a:write(0, written)
    expect.equal(b:load(0, #written), written)
    b:store(PAGE - 100, stored)
    expect.equal(a:read(PAGE - 100, #stored), stored)
    expect.equal(a:load(PAGE - 100, #stored), stored)
    a:write(PAGE, "xyz")
    expect.equal(b:load(PAGE - 1, 5), stored:sub(100, 100) .. "xyz" .. stored:sub(104, 104))
    b:persist(PAGE - 100, #stored)
    b:store(0, "synced")
    a:sync()
    local expected = a:read(0, 2 * PAGE)
    b:store(2 * PAGE - 4, "lost")
    expect.fails(function() b:store(2 * PAGE - 3, "more") end, "beyond the end")
    power.cycle()
    expect.equal(rig.read("/a"), expected)
    expect.fails(function() a:read(0, 1) end, "the power was cut since")
  end,
}

rig.scenario {
  name = "files are sparse, and what was never written or was cut off reads as zeros",
  run = function()
    local far = 31 << 30
    rig.write("/a", ("x"):rep(3 * PAGE))
    file.write("/a", far, "end", secret)
    expect.equal(file.read("/a", far - 2, 10, secret), "\0\0end")
    expect.equal(file.read("/a", 5 << 30, 10, secret), zeros(10))
    local pages = 0
    for _ in pairs(file.stat("/a").pages) do pages = pages + 1 end
    expect.equal(pages, 4)
    expect.fails(function() file.write("/a", 32 << 30, "x", secret) end, "at most 32 GiB")

    file.copy("/a", "/b", secret)
    expect.equal(file.stat("/b").size, far + 3)
    expect.equal(file.read("/b", far - 2, 10, secret), "\0\0end")
    expect.fails(function() file.copy("/a", "//a", secret) end, "invalid")
    file.remove("/b")

    local a = file.open("/a", secret)
    expect.equal(a:load(PAGE, 4), "xxxx")
    a:truncate(10)
    a:truncate(4 * PAGE)
    expect.equal(a:load(0, 4 * PAGE), ("x"):rep(10) .. zeros(4 * PAGE - 10))
    a:close()
    expect.fails(function() a:sync() end, "closed")
    file.remove("/a")
    expect.equal(file.check().used_blocks, 0)
  end,
}

rig.scenario {
  name = "a file that is removed stays for those who have it open, until they close it or the power fails",
  run = function()
    for _, ending in ipairs { function(held) held:close() end, function() power.cycle() end } do
      local held = file.open("/a", secret)
      held:write(0, "old")
      held:store(0, "OLD")
      file.remove("/a")
      rig.write("/a", "new")
      held:write(PAGE, "more")
      expect.equal(held:load(0, 3), "OLD")
      expect.equal(file.check().used_blocks, 4)
      ending(held)
      expect.equal(file.check().used_blocks, 1)
      expect.equal(rig.read("/a"), "new")
      file.remove("/a")
    end
  end,
}

rig.scenario {
  name = "running out of space or of inodes loses nothing",
  set = { ["nvdimm.capacity"] = "1MiB" },
  run = function()
    local kept = sim.random(PAGE)
    rig.write("/kept", kept)
    local before = file.check()
    expect.fails(function() rig.write("/kept", zeros(1 << 20)) end, "no space")
    expect.equal(file.check(), before)

    local hog = file.open("/hog", secret)
    hog:truncate(1 << 20)
    expect.fails(function() hog:load(0, 1 << 20) end, "no space")
    expect.equal(file.check().free_blocks, 0)
    expect.fails(function() for count = 1, 200 do file.mkdir("/" .. count) end end, "no space")
    hog:close()
    file.remove("/hog")
    expect.equal(rig.read("/kept"), kept)
    file.copy("/kept", "/again", secret)
    expect.equal(file.check().used_blocks, 2)
  end,
}

rig.scenario {
  name = "random calls agree with a model, across cuts and with a small page cache",
  set = { ["host.files.page_cache"] = "64KiB" },
  run = function()
    local model, names, held = {}, { "/a", "/b", "/c", "/d/a", "/d/b" }, {}
    local function resized(bytes, size) return bytes:sub(1, size) .. zeros(size - #bytes) end
    local function patched(bytes, offset, patch)
      return resized(bytes, offset) .. patch .. bytes:sub(offset + #patch + 1)
    end
    local function opened(name)
      held[name] = held[name] or file.open(name, secret)
      model[name] = model[name] or ""
      return held[name]
    end
    local function close(name)
      if held[name] then held[name]:close() end
      held[name] = nil
    end
    local function range(name)
      local offset = math.random(0, #model[name])
      return offset, math.random(0, math.min(#model[name] - offset, 3 * PAGE))
    end

    local steps = {
      function(name)
        local offset, patch = math.random(0, 12 * PAGE), sim.random(math.random(2 * PAGE))
        file.write(name, offset, patch, secret)
        model[name] = patched(model[name] or "", offset, patch)
      end,
      function(name)
        local object, offset, size = opened(name), range(name)
        local patch = sim.random(size)
        object:store(offset, patch)
        model[name] = patched(model[name], offset, patch)
      end,
      function(name)
        local object, offset, size = opened(name), range(name)
        expect.equal(object:read(offset, size), model[name]:sub(offset + 1, offset + size), name)
      end,
      function(name) expect.equal(opened(name):load(0, #model[name]), model[name], name) end,
      function(name)
        local size = math.random(0, 12 * PAGE)
        opened(name):truncate(size)
        model[name] = resized(model[name], size)
      end,
      function(name, other)
        if not model[name] or name == other then return end
        file.rename(name, other)
        close(other)
        model[other], held[other], model[name], held[name] = model[name], held[name], nil, nil
      end,
      function(name, other)
        if not model[name] or name == other then return end
        file.copy(name, other, secret)
        model[other] = model[name]
      end,
      function(name)
        if not model[name] then return end
        close(name)
        if math.random(2) == 1 then return file.rekey(name, secret) end
        file.remove(name)
        model[name] = nil
      end,
    }

    file.mkdir("/d")
    for _ = 1, rig.full_size and 60 or 3 do
      for _ = 1, 40 do steps[math.random(#steps)](names[math.random(#names)], names[math.random(#names)]) end
      for _, object in pairs(held) do object:sync() end
      power.cycle()
      held = {}
      local count = 0
      for name, bytes in pairs(model) do
        expect.equal(rig.read(name), bytes, name)
        count = count + 1
      end
      expect.equal(file.check().files, count)
    end
  end,
}
