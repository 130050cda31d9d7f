-- Figure 3. In a page cache a store is durable only after msync, which encrypts and writes its whole page. The paper
-- does not say whether its programs called that, so here they run both ways: with every transaction durable, as they
-- are with direct access, and with one msync at the end, which a cut may leave in any state.

tags { "paper", "nightly" }

local study = require "_study"

local papers = study.papers

local AT_THE_END = {}
for index, workload in ipairs(study.WHISPER) do
  local run = { table.unpack(workload.run) }
  table.insert(run, "durable=0")
  AT_THE_END[index] = { name = workload.name .. " at the end", create = workload.create, run = run }
end

scenario {
  name = "Figure 3: encryption in software",
  platforms = { "dax-plain", "dax-memcrypt", "dax-swcrypt", "fsencr" },
  set = study.settings(),
  run = function(platform)
    study.run(study.WHISPER, {}, platform == "dax-swcrypt" and 1 or nil)
    if platform == "dax-plain" or platform == "dax-swcrypt" then study.run(AT_THE_END, {}, 1) end
  end,
  compare = function(runs)
    local plain, software = runs["dax-plain"], runs["dax-swcrypt"]
    local columns = {
      ["durable"] = function(index) return study.ratio(software, plain, study.WHISPER[index]) end,
      ["at the end"] = function(index) return study.ratio(software, plain, AT_THE_END[index]) end,
      ["fsencr"] = function(index) return study.ratio(runs.fsencr, runs["dax-memcrypt"], study.WHISPER[index]) end,
    }
    local function mean(column) return study.mean({ 1, 2, 3 }, columns[column]) end
    local row = report.table {
      title = "FsEncr's Figure 3: dax-swcrypt over dax-plain, and fsencr over dax-memcrypt",
      columns = { "durable", "at the end", "fsencr" }, chart = "bars", unit = "times as long",
    }
    for index, workload in ipairs(study.WHISPER) do
      row(workload.name, function(column) return columns[column](index) end)
    end
    row("mean", mean)
    papers.published(row, { ["durable"] = 2.7, ["at the end"] = 2.7 })

    -- Whisper persists by flushing lines, which in a page cache writes nothing back. So one msync is nearer to it.
    local function figure(id, format, value)
      study.figure(id, value("at the end"), ("With one `msync` at the end; the paper does not say. With each "
        .. "transaction durable it is " .. format .. "."):format(value("durable")))
    end
    figure("fsencr-03", "%.1f times", mean)
    figure("fsencr-04", "%.1f times", function(column) return columns[column](1) end)
    figure("fsencr-05", "%.2f%%", function(column) return 100 * (mean("fsencr") - 1) / (mean(column) - 1) end)
    assert(mean("durable") > mean("at the end") and mean("at the end") > mean("fsencr"))
  end,
}
