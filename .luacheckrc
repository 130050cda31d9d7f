std = "lua54"
max_line_length = 120
read_globals = { "attacker", "expect", "host", "owner", "pmem", "power", "scenario", "sim" }
