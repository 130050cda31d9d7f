-- Figures 8 to 11. The paper's PMEMKV and Whisper cannot run here, so Coffer's own stores stand in for them. Those are
-- not fitted to its results.

local study = require "_study"

local ALL = table.move(study.WHISPER, 1, #study.WHISPER, #study.PMEMKV + 1, { table.unpack(study.PMEMKV) })

scenario {
  name = "Figures 8 to 11: key-value stores",
  platforms = { "dax-plain", "dax-memcrypt", "fsencr" },
  set = study.settings(),
  run = function() study.run(ALL) end,
  compare = function(runs)
    local slowdown = study.report("Figures 8, 9 and 10, PMEMKV", runs, study.PMEMKV)
    study.report("Figure 11, Whisper", runs, study.WHISPER)
    local mean = study.mean(ALL, slowdown)
    print(("\n  FsEncr slows all thirteen by %.1f%% in the mean; the paper has 3.8%%\n"):format(100 * (mean - 1)))
    for _, workload in ipairs(ALL) do
      assert(study.ratio(runs["dax-plain"], runs["dax-memcrypt"], workload) < 1, workload.name)
    end
    local function writes(workload) return study.ratio(runs.fsencr, runs["dax-memcrypt"], workload, study.WRITES) end
    assert(study.mean(ALL, writes) > 1, "file counters are never written")
    assert(slowdown(study.named("readrandom-S")) > slowdown(study.named("readseq-S")), "misses cost nothing")
  end,
}
