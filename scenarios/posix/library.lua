-- The C and C++ libraries in one process: its start and end, the heap, time and floating point.

local rig = require "_rig"

rig.scenario {
  name = "a program gets its arguments and its environment",
  run = function()
    expect.equal(rig.exercise("environment"), "posix-exercise Coffer 1000:")
    expect.equal(rig.exercise("env:A=1", "env:B=two words", "environment", "", "env:C=3"),
      "posix-exercise Coffer 1000: [] [env:C=3] {A=1} {B=two words}")
  end,
}

rig.scenario {
  name = "constructors and exit handlers run, and each way of ending is named",
  run = function()
    expect.equal(rig.exercise("ending", "return"), "constructed, at exit")
    expect.equal(rig.exercise("ending", "pthread_exit"), "constructed, outlived main, at exit")
    for _, case in ipairs {
      { "exit", "ended with status 3: constructed, at exit" }, { "assert", "failed: aborted" },
      { "assert", "exercise_ending: Assertion" }, { "stack", "in descend at firmware/apps/posix/exercise/processes.c" },
      { "signal", "killed by a signal" }, { "stack", "segmentation fault" }, { "deadlock", "deadlock" },
      { "illegal", "illegal instruction" },
    } do
      expect.fails(function() rig.exercise("ending", case[1]) end, case[2])
    end
    expect.fails(function() rig.exercise("uncaught") end, "nobody catches this")
  end,
}

rig.scenario {
  name = "the heap grows, shrinks and serves several threads",
  run = function() expect.equal(rig.exercise("heap"), "") end,
}

rig.scenario {
  name = "running out of memory or descriptors is an error that the program sees",
  platforms = { "dax-plain" },
  set = { ["host.ram.size"] = "128MiB" },
  run = function() expect.equal(rig.exercise("exhaustion"), "") end,
}

rig.scenario {
  name = "floating-point numbers are read, computed with and printed",
  run = function()
    local x = 2.5
    expect.equal(rig.exercise("formats", "25e-1"),
      ("%.6f %.3e %g %a %.4f\n"):format(math.sqrt(x), math.exp(x), math.sin(x), x, x ^ 10))
  end,
}

rig.scenario {
  name = "a sleep takes simulated time, and may be longer than sim.watchdog",
  run = function()
    rig.exercise("environment")
    local start = sim.now()
    rig.exercise("doze", 5)
    expect.near(sim.now() - start, 5e9, 5e6)
  end,
}

rig.scenario {
  name = "C++ has containers, threads, safe statics, exceptions and streams",
  run = function() expect.equal(rig.exercise("language"), "12.75\n") end,
}

rig.scenario {
  name = "a child shares open files, and its parent learns how it ended",
  run = function()
    rig.exercise("children")
    expect.equal(rig.read("/home/log"), "child")
    file.format() -- which is refused while any file or directory is held
  end,
}

rig.scenario {
  name = "bad pointers, unsupported calls and random calls are errors",
  run = function()
    rig.exercise("pointers")
    expect.equal(rig.read("/victim"), "12345678")
    rig.exercise("unsupported")
    rig.exercise("noise", os.getenv("COFFER_PAPER_SIZE") and 300000 or 10000, math.random(1 << 30))
    file.check()
    file.format()
  end,
}
