-- Pthreads, timed waits and the floating-point registers, with more threads than harts.

local rig = require "_rig"

for _, harts in ipairs { 1, 3 } do
  local function on_harts(name, run)
    name = ("%s, with host.harts = %d"):format(name, harts)
    rig.scenario { name = name, set = { ["host.harts"] = harts }, run = run }
  end

  on_harts("threads share locks, conditions, a barrier and keys", function()
    expect.equal(rig.exercise("threads"), ("0 1 2 3 4 5 on %d of %d harts\n"):format(harts, harts))
  end)

  on_harts("sleeps and timed waits end on time", function()
    expect.equal(rig.exercise("clocks") .. rig.exercise("waits"), "")
  end)

  on_harts("each thread keeps its floating-point registers, rounding and flags", function()
    local preemptions, migrations = rig.exercise("registers", 2 * harts + 1):match("(%d+) (%d+)")
    assert(tonumber(preemptions) > harts, "the threads were not preempted")
    expect.equal(tonumber(migrations) > 0, harts > 1)
  end)
end

rig.scenario {
  name = "threads that wait take no time on a hart, and one too many is refused",
  run = function() expect.equal(rig.exercise("crowd"), "") end,
}
