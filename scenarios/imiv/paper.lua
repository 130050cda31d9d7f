-- Run time and traffic as the paper models the module: the link is narrow, and the media keep up with anything.

tags { "paper", "nightly" }

require "_figures" "paper"
