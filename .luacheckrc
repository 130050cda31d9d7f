std = "lua54"
max_line_length = 120
read_globals = {
  "attacker", "catalog", "console", "debian", "expect", "fault", "file", "host", "linux", "owner", "platform", "pmem",
  "pmo", "power", "report", "scenario", "sim", "tags",
}
-- It declares those, with empty bodies.
files["scenarios/_coffer.lua"] = { globals = read_globals, unused_args = false, ignore = { "File", "Object" } }
