-- The same figures on a module fitted to a real one, whose link is wide and whose media are the limit.

tags { "nightly" }

require "_figures" "optane"
