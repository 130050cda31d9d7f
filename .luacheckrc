std = "lua54"
max_line_length = 120
read_globals = {
  "attacker", "console", "expect", "fault", "file", "host", "linux", "owner", "pmem", "pmo", "power", "report",
  "scenario", "sim", "tags",
}
