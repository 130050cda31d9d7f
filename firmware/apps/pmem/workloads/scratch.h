/* Memory for checks: the RAM that a program's image leaves over. As bss, all of it would be cleared at each load. */
#pragma once

#include "firmware/apps/pmem/library/pool.h"

/* Returns zeros, which are never given back. Fails `pool` if there are too few. */
void* scratch_take(struct pool* pool, size_t size);
