-- Files, directories and mappings through the C and C++ libraries.

local rig = require "_rig"

rig.scenario {
  name = "stdio reads the bench's files, and what it writes is there after a power cut",
  platforms = rig.CIPHERS,
  run = function()
    rig.write("/in", "pi 2.5\n")
    if sim.has "file-encryption" then
      expect.fails(function() rig.exercise("streams") end, "in: Required key not available")
      expect.fails(function() rig.exercise("env:COFFER_PASSPHRASE=guess", "streams") end, "in: Key was rejected")
    end
    rig.exercise_with_passphrase("streams")
    power.cut()
    power.on()
    expect.equal(rig.read("/out"), "pi\n5.000\n")
    expect.equal(file.check().files, 1)
  end,
}

rig.scenario {
  name = "descriptors have positions, duplicates, modes and errors",
  platforms = rig.CIPHERS,
  run = function()
    expect.equal(rig.exercise_with_passphrase("descriptors"), "shown\n")
    expect.equal(file.check().files, 1)
  end,
}

rig.scenario {
  name = "directories are entered, read, renamed and removed while they are held",
  run = function()
    rig.exercise("directories")
    expect.equal(file.check().directories, 1)
    file.format()
    expect.equal(rig.exercise("filesystem"), "/copy\n/copy/branch\n/copy/branch/leaf\n")
  end,
}

rig.scenario {
  name = "mappings are private or shared, and can be protected",
  platforms = rig.CIPHERS,
  run = function()
    rig.exercise_with_passphrase("mappings")
    expect.equal(rig.read("/mapped"), "Shared")
  end,
}

rig.scenario {
  name = "threads make their stores to a mapped file durable",
  platforms = rig.CIPHERS,
  run = function()
    file.check()
    power.cut_at { symbol = "posix_fsync" }
    expect.fails(function() rig.exercise_with_passphrase("dax") end, "the power was cut")
    power.on()
    expect.equal(rig.read("/dax"), rig.NUMBERED_PAGES)
  end,
}
