#pragma once

#include <stdint.h>

/* Turns a random word into a number below `count`, distributed as by YCSB's scrambled Zipfian generator. */
uint64_t scrambled_zipfian(uint64_t random, uint64_t count);
