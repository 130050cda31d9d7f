std = "lua54"
max_line_length = 120
read_globals = { "attacker", "expect", "fault", "file", "host", "owner", "pmem", "pmo", "power", "scenario", "sim" }
