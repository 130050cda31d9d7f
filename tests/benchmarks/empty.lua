-- A run that only boots, for timing what goes on around runs.

scenario { name = "nothing", platforms = { "ssd-plain" }, run = function() end }
