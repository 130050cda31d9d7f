std = "lua54"
max_line_length = 120
read_globals = { "attacker", "expect", "file", "host", "owner", "pmem", "pmo", "power", "scenario", "sim" }
