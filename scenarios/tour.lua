-- One table that shows what each platform costs and what it protects. Every figure comes from running the machine.

local function microseconds(action)
  local start = sim.now()
  action()
  return (sim.now() - start) / 1000
end

scenario {
  name = "tour",
  needs = "drive",
  run = function()
    local secret = string.rep("The combination is 12-34-56.    ", 128)

    sim.metric("4 KiB write, unloaded (us)", microseconds(function() host.write(0, secret) end))
    sim.wait("10ms") -- long enough for an idle drive to drain its buffer
    sim.metric("4 KiB read from flash (us)", microseconds(function() expect.equal(host.read(0, 8), secret) end))

    local mix = host.fio { rw = "randrw", rwmixwrite = 70, bs = "4k", offset = "1m", size = "8m" }
    sim.metric("70% writes at depth 1, mean (us)", mix["io.mean_ns"] / 1000)
    sim.metric("70% writes at depth 1, p99 (us)", mix["io.p99_ns"] / 1000)
    sim.metric("bytes read and verified", mix["io.verified_bytes"])
    local stream = host.fio { rw = "write", bs = "128k", offset = "16m", size = "16m", iodepth = 8 }
    sim.metric("sustained writes (MB/s)", stream["io.bytes_per_s"] / 1e6)
    sim.wait("50ms")

    local acknowledged = 0
    power.explore {
      work = function()
        for page = 1, 4 do
          host.write(8 * page, secret)
          acknowledged = page
        end
      end,
      check = function()
        for page = 1, acknowledged do expect.equal(host.read(8 * page, 8), secret) end
      end,
    }

    attacker.steal()
    sim.metric("thief finds plaintext (1 = yes)",
      (attacker.find("flash", secret) or attacker.find("buffer", secret)) and 1 or 0)
  end,
}
