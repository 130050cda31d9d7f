#pragma once

#include <stdint.h>

/* Puts a Kronecker graph on the drive, with 2^scale vertices and `degree` edges for each. */
void graph_generate(unsigned scale, unsigned degree, uint64_t seed);
