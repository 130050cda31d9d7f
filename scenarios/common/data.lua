-- What is written is what is read. The scoreboard checks every read here a second time.

tags { "nightly" }

local drive = require "_drive"

local function zeros(blocks) return string.rep("\0", 512 * blocks) end
local drain = drive.drain

scenario {
  name = "blocks read back from the buffer and from flash, whatever their alignment",
  needs = "drive",
  run = function()
    local written = {}
    for first = 0, 7 do
      for blocks = 1, 17, 4 do
        local lba = 64 * #written + first
        written[#written + 1] = { lba = lba, blocks = blocks, data = sim.random(512 * blocks) }
        host.write(lba, written[#written].data)
      end
    end
    for _ = 1, 2 do
      for _, piece in ipairs(written) do
        expect.equal(host.read(piece.lba, piece.blocks + 1), piece.data .. zeros(1))
      end
      drain()
    end
    assert(sim.stat("ssd.nand.reads") > 0, "nothing was read from flash")
    expect.equal(sim.stat("io.verified_bytes"), sim.stat("io.read_bytes"))
  end,
}

scenario {
  name = "a page that is part on flash and part in the buffer reads whole",
  needs = "drive",
  run = function()
    local old, middle, new = sim.random(4096), sim.random(1536), sim.random(512)
    host.write(0, old)
    drain()
    host.write(2, middle)
    host.write(3, new)
    local expected = old:sub(1, 1024) .. middle:sub(1, 512) .. new .. middle:sub(1025) .. old:sub(2561)
    expect.equal(host.read(0, 8), expected)
    drain()
    expect.equal(host.read(0, 8), expected)
  end,
}

scenario {
  name = "rewrites of a buffered page reach the flash once",
  needs = "drive",
  run = function()
    for _ = 1, 100 do host.write(8, sim.random(4096)) end
    for sector = 16, 23 do host.write(sector, sim.random(512)) end
    drain()
    if not drive.has_journal() then -- which takes each of them
      expect.equal(sim.stat("ssd.nand.programs"), 2)
      expect.equal(sim.stat("ssd.nand.reads"), 0, "sectors that fill a page need no merge")
    end
    host.read(8, 16)
    expect.equal(sim.stat("io.verified_bytes"), 8192)
  end,
}

scenario {
  name = "a transfer far longer than the buffer goes through it",
  needs = "drive",
  set = { ["ssd.buffer.size"] = "4KiB" },
  run = function()
    local data = sim.random(3 << 20)
    host.write(5, data)
    expect.equal(host.read(5, #data // 512), data)
  end,
}

scenario {
  name = "data may start anywhere in a page of memory, and its list may be chained",
  needs = "drive",
  run = function()
    local data = sim.random(64 << 10)
    host.wait(host.submit { opcode = "write", lba = 3, data = data, data_offset = 4092, list_offset = 4080 })
    for _ = 1, 2 do
      local read = host.submit { opcode = "read", lba = 3, blocks = 128, data_offset = 260, list_offset = 4088 }
      expect.equal(host.wait(read).data, data)
      drain()
    end
  end,
}

scenario {
  name = "trimmed and zeroed blocks read as zeros, and their neighbours stay",
  needs = "drive",
  run = function()
    local data = sim.random(64 * 512)
    host.write(0, data)
    drain()
    host.write(16, data:sub(16 * 512 + 1, 32 * 512))
    host.trim(3, 26)
    host.wait(host.submit { opcode = "write_zeroes", lba = 41, blocks = 2 })
    local expected = data:sub(1, 3 * 512) .. zeros(26) .. data:sub(29 * 512 + 1, 41 * 512) .. zeros(2)
      .. data:sub(43 * 512 + 1)
    expect.equal(host.read(0, 64), expected)
    power.cycle()
    drain()
    expect.equal(host.read(0, 64), expected)
    host.trim(0, host.blocks())
    expect.equal(host.read(0, 64), zeros(64))
  end,
}

scenario {
  name = "one command deallocates many ranges",
  needs = "drive",
  run = function()
    local data, ranges, expected = sim.random(4096), {}, {}
    host.write(0, data:rep(40))
    drain()
    for page = 0, 39 do
      if page % 3 == 0 then ranges[#ranges + 1] = string.pack("<I4I4I8", 0, 8, 8 * page) end
      expected[page + 1] = page % 3 == 0 and zeros(8) or data
    end
    local list = table.concat(ranges)
    host.wait(host.submit { opcode = "dataset_management", cdw10 = #ranges - 1, cdw11 = 4, data = list })
    expect.equal(host.read(0, 320), table.concat(expected))
  end,
}

scenario {
  name = "the last block is usable and the one after it is refused",
  needs = "drive",
  set = { ["ssd.capacity"] = "512GB" },
  run = function()
    local last, data = host.blocks() - 1, sim.random(512)
    host.write(last, data)
    expect.fails(function() host.write(last, data .. data) end, "LBA Out of Range")
    host.shut_down()
    power.cycle()
    expect.equal(host.read(last, 1), data)
  end,
}

scenario {
  name = "namespaces hold their own data, and are formatted apart",
  needs = "drive",
  set = { ["ssd.namespaces"] = 3 },
  run = function()
    local data = { sim.random(4096), sim.random(4096), sim.random(4096) }
    for nsid = 1, 3 do host.write(0, data[nsid], { nsid = nsid }) end
    host.wait(host.submit { opcode = "format", nsid = 2 })
    data[2] = zeros(8)
    for nsid = 1, 3 do expect.equal(host.read(0, 8, { nsid = nsid }), data[nsid]) end
    expect.fails(function() host.read(0, 8, { nsid = 4 }) end, "Invalid Namespace")
  end,
}

scenario {
  name = "four harts keep their own queues busy with overlapping requests",
  needs = "drive",
  set = { ["host.harts"] = 4, ["ssd.buffer.size"] = "64KiB" },
  run = function()
    local job = host.fio {
      rw = "randrw", bsrange = "512-32k", blockalign = 512, size = "1m", number_ios = 400, io_size = "1g",
      norandommap = true, numjobs = 4, iodepth = 16,
    }
    expect.equal(job["io.reads"] + job["io.writes"], 1600)
    expect.equal(job["io.verified_bytes"], job["io.read_bytes"])
  end,
}

scenario {
  name = "a reset ends the commands in flight and loses nothing that was acknowledged",
  needs = "drive",
  run = function()
    local data, commands, aborted = sim.random(4096), {}, 0
    host.write(0, data)
    for index = 1, 200 do
      commands[index] = host.submit { opcode = "write", lba = 8 * index, data = data, may_fail = true }
    end
    host.wait(table.remove(commands, 1))
    host.reset()
    for _, command in ipairs(commands) do
      if host.wait(command).status ~= 0 then aborted = aborted + 1 end
    end
    assert(aborted > 0, "none was aborted")
    expect.equal(host.read(0, 8 * 201):sub(1, 8192), data .. data)
  end,
}

scenario {
  name = "a program on the host copies blocks through the same driver",
  needs = "drive",
  run = function()
    local data = sim.random(40 * 512)
    host.write(10, data)
    expect.equal(host.exec("copy", 10, 1000, 40), "copied 40 blocks\n")
    expect.equal(host.read(1000, 40), data)
    expect.fails(function() host.exec("copy", 0, host.blocks(), 1) end, "ended with status 1")
  end,
}
