-- Run time and traffic as the paper models the module: the link is narrow, and the media keep up with anything.
require "_figures" "paper"
