-- Six public traces. They are other people's files and no part of Coffer: COFFER_BLOCK_TRACES names the folder that has
-- them. docs/fessd.md says where each comes from.

-- A line's time and size are the second captures of these patterns, and `page` is 4 KiB in the unit of its sizes.
local FIVE_COLUMNS = { time = "^(%s*)([%d.]+)", size = "^(%s*%S+%s+%S+%s+%S+%s+)(%d+)" }
local BLKPARSE = { time = "^(%s*%d+,%d+%s+%d+%s+%d+%s+)([%d.]+)", size = "(%d %+ )(%d+)" }
return {
  FOLDER = os.getenv("COFFER_BLOCK_TRACES"),
  { file = "msr-write-heavy.txt", format = "disksim", unit = "bytes", lines = FIVE_COLUMNS, page = 4096 },
  { file = "msr-read-burst.txt", format = "disksim", unit = "bytes", lines = FIVE_COLUMNS, page = 4096 },
  { file = "small-writes.disksim", format = "disksim", lines = FIVE_COLUMNS, page = 8 },
  { file = "websearch.mqsim", format = "mqsim", lines = FIVE_COLUMNS, page = 8 },
  { file = "tpcc.mqsim", format = "mqsim", lines = FIVE_COLUMNS, page = 8 },
  { file = "ycsb-f2fs.blkparse", lines = BLKPARSE, page = 8 },
}
