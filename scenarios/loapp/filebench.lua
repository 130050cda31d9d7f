-- Figure 2. An object cannot grow, so it is made with room for `room` times the mean file. That sets the share of its
-- pages that a session touches, and with it every ratio. The paper gives neither.

local designs = require "_designs"

local MIXES = { "fileserver", "webserver", "webproxy", "varmail" }
local ROOMS = designs.FULL_SIZE and { 2, 4, 16 } or { 2 }
local FILES, LOOPS = designs.FULL_SIZE and 8 or 1, designs.FULL_SIZE and 8 or 1
local THREADS = designs.FULL_SIZE and 8 or 3
local NAMES = { "NEDI", "WED/Ip", "BP/Ip", "SP", "SP/Ip", "SP/Ip RAM" }
if designs.FULL_SIZE then
  NAMES = { "NEDI", "WED", "WED/Ip", "BP", "BP/Ip", "BP/Id", "SP", "SP/Ip", "SP/Id", "SP/Ip RAM" }
end

designs.scenario {
  name = "Figure 2",
  names = NAMES,
  machine = { ["host.harts"] = THREADS },
  run = function()
    for _, room in ipairs(ROOMS) do
      for _, mix in ipairs(MIXES) do
        local bytes = host.exec("pmo-filebench", mix, FILES, LOOPS, "room=" .. room, "threads=" .. THREADS)
        sim.metric(mix .. room, tonumber(bytes) / sim.stat("sim.time_ns"), { listed = false })
        designs.record(mix .. room, "pmo.pages.touched", "pmo.pages.attached")
      end
    end
    expect.equal(file.check().objects, 0)
  end,
  compare = function(results)
    local columns = { "mean", table.unpack(MIXES) }
    for _, room in ipairs(ROOMS) do
      local function with_mean(value)
        return function(mix)
          if mix ~= "mean" then return value(mix .. room) end
          local sum = 0
          for _, each in ipairs(MIXES) do sum = sum + math.log(value(each .. room)) end
          return math.exp(sum / #MIXES)
        end
      end
      local function gain(name)
        return with_mean(function(label) return results[name][label] / results["WED/Ip"][label] end)
      end
      local row = designs.table(("Figure 2: bandwidth over WED/Ip's, with room=%d"):format(room), columns)
      for _, name in ipairs(NAMES) do row(name, gain(name)) end
      row("the paper's SP", { mean = 3.2 })
      row("the paper's SP/Ip", { mean = 2.56 })
      row("pages touched (%)", with_mean(function(label)
        return 100 * results.NEDI[label .. " pmo.pages.touched"] / results.NEDI[label .. " pmo.pages.attached"]
      end))
      row("NEDI's bandwidth (GB/s)", with_mean(function(label) return results.NEDI[label] end))
      local order = { "NEDI", "SP", "SP/Ip", "BP/Ip", "WED/Ip" }
      for index = 2, #order do assert(gain(order[index - 1])("mean") > gain(order[index])("mean"), order[index]) end
    end
    print()
  end,
}
