/* The one file of a benchmark, which is named after the program and mapped whole. A failure ends the process. */
#pragma once

#include "firmware/apps/common/benchmark.h"

struct mapped_file {
    uint8_t* base;
    uint64_t size;
    bool is_direct; /* or else it is in a page cache */
};

/* In place of any other, and with all of its blocks, as PMDK makes a pool. If it is `aged`, each line is also written
 * one to four times, so that the counters of its memory are not all in step, as those of a new file are. */
struct mapped_file mapped_file_create(uint64_t size, bool aged);
struct mapped_file mapped_file_open(void);
void mapped_file_sync(const void* first, uint64_t size);
