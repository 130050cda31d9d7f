-- Experiments on what the paper leaves open, and the notes that they give its figures.

local study, tables = require "_study", require "_tables"

local causes = {}

local SLOW_CLOCK = "1333MHz" -- The only clock that Table III has
local slow = study.experiment {
  name = "a core of 1333 MHz", platforms = { "nvm-plain", table.unpack(study.PLATFORMS, 3) },
  set = { ["host.clock"] = SLOW_CLOCK },
}
local slow_fenced = study.experiment {
  name = "a core of 1333 MHz, with flush and fence", platforms = { "nvm-bmt", "imiv" },
  set = { ["host.clock"] = SLOW_CLOCK, ["host.persistency"] = "flush-and-fence" },
}
local in_series = study.experiment {
  name = "a write is sent before the next is hashed", platforms = { table.unpack(study.PLATFORMS, 3, 7) },
  set = { ["nvm.wpq.entries"] = 1 }, forms = { "aware", "agnostic" },
}
local missing = study.experiment {
  name = "caches too small for the structures", platforms = { "nvm-plain", "nvm-bmt", "imiv" },
  set = study.small_caches(), statistics = { "nvm.reads", "nvm.writes", table.unpack(tables.STATISTICS) },
}
local FAST_LINK = "4600MB" -- Twice the usual rate
local fast_link = study.experiment {
  name = "a link that is twice as fast", platforms = { "nvm-bmt", "nvm-plp" },
  set = { ["nvm.link.write_rate"] = FAST_LINK }, forms = { "aware", "agnostic" },
}

-- Each rival's run time over the baseline's, from the speed-ups over iMIV that the paper states.
local SHARES = {
  aware = { ["nvm-plp"] = 1.78, ["nvm-triad"] = 1.68, ["nvm-promt"] = 1.59, ["nvm-sbmf"] = 1.38, baseline = 1.97 },
  agnostic = { ["nvm-plp"] = 3.55, ["nvm-triad"] = 4.9, ["nvm-promt"] = 3.8, ["nvm-sbmf"] = 3.57, baseline = 6.2 },
}
local RIVALS = { table.unpack(study.PLATFORMS, 4, 7) }

local function share(runs, rival, form) return study.ratio(runs[rival], runs["nvm-bmt"], form) end
local function papers_share(rival, form) return SHARES[form][rival] / SHARES[form].baseline end

local function tabulate_overlap(strict)
  local row = report.table {
    title = "iMIV's rivals as published, by whether a write is hashed while the one before is sent", columns = RIVALS,
    unit = "times nvm-bmt",
  }
  for _, form in ipairs { "aware", "agnostic" } do
    row(form .. ", overlapped", function(rival) return share(strict, rival, form) end)
    row(form .. ", in series", function(rival) return share(study.view(in_series.runs), rival, form) end)
    study.papers.published(row, function(rival) return papers_share(rival, form) end)
  end
end

-- `figures` are functions of runs that are `strict` and `fenced`, by their numbers, and `runs` those as published.
-- Returns the notes by those numbers, and none unless all the experiments have run.
function causes.explain(figures, runs)
  if not (slow.runs and slow_fenced.runs and in_series.runs and missing.runs and fast_link.runs) then return {} end
  tabulate_overlap(runs.strict)
  local slowly = { strict = study.view(slow.runs), fenced = study.view(slow_fenced.runs) }
  local missed, serial = { strict = study.view(missing.runs) }, study.view(in_series.runs)

  local function core(number)
    return ("It hangs on the time between writes, and the paper has no core. With ours at 1333 MHz, the only clock "
      .. "that it gives, this is %.3g."):format(figures[number](slowly))
  end
  local function reads(number)
    local function count(workload, name) return study.recorded(missed.strict["nvm-plain"], "aware", workload, name) end
    local rate = study.mean(function(workload) return count(workload, "nvm.reads") / count(workload, "nvm.writes") end)
    return (" With caches so small that the controller has %.1f reads for each write, it is %.3g."):format(rate,
      figures[number](missed))
  end
  local function overlap(rival, form)
    if rival == "nvm-plp" then -- A queue of one entry would take its pipeline away.
      return (" `nvm-plp` waits for the link, and takes %.2f of `nvm-bmt`'s time. With a link twice as fast it takes "
        .. "%.2f, and in the paper %.2f."):format(share(runs.strict, rival, form),
        share(study.view(fast_link.runs), rival, form), papers_share(rival, form))
    end
    return (" Here a write is hashed while the one before is sent, so `%s` takes %.2f of `nvm-bmt`'s time. With the "
      .. "two in series it takes %.2f, and in the paper %.2f."):format(rival, share(runs.strict, rival, form),
      share(serial, rival, form), papers_share(rival, form))
  end
  -- A queue of one entry would slow iMIV too, for another reason, so it keeps its own.
  local function bracket(number)
    local mixed = setmetatable({ imiv = runs.strict.imiv }, { __index = serial })
    return ("Such a stream of writes runs at the pace of the slower of hash unit and link. If the rival does one write "
      .. "at a time, and so pays for both, this is %.1f."):format(figures[number] { strict = mixed })
  end

  local notes = {}
  for _, number in ipairs { 1, 2, 3 } do notes[number] = core(number) .. reads(number) end
  for _, number in ipairs { 4, 5 } do notes[number] = bracket(number) end
  for index, rival in ipairs(RIVALS) do
    notes[5 + index] = core(5 + index) .. overlap(rival, "aware")
    notes[9 + index] = bracket(9 + index) .. overlap(rival, "agnostic")
  end
  notes[14] = ("In a burst of stores `nvm-bmt` goes at the pace of its hash unit, and `nvm-plp` at that of the link. "
    .. "With a link twice as fast this is %.2f."):format(figures[14] { strict = study.view(fast_link.runs) })
  notes[15] = core(15) .. (" With flush and fence, whose fewer writes the module's queue can mostly hold, it is %.2f.")
    :format(figures[15] { strict = runs.fenced })
  notes[16] = core(16)
  for _, number in ipairs { 17, 20 } do
    notes[number] = "Nearly all of the traffic is writes, so this follows from the design." .. reads(number)
  end
  return notes
end

return causes
