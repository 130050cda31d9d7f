/* One thread's share of a key-value store: a pool with a map in it, whose keys are numbered from zero. */
#pragma once

#include "firmware/abi/board.h"
#include "firmware/apps/pmem/structures/map.h"

enum { MOST_KEYS = 1 << 20, MOST_VALUE_SIZE = 4096 };

struct shard {
    _Alignas(BOARD_CACHE_LINE) struct pool pool;
    struct map map;
    uint64_t keys;
    uint64_t value[MOST_VALUE_SIZE / sizeof(uint64_t)];
};

/* Of the pool for so many keys, in whole pages. */
uint64_t shard_size(uint64_t keys, uint64_t value_size);

/* These are for pool_try's body. With `filled`, every key gets a value. */
void shard_create(struct shard* shard, uint64_t keys, uint64_t value_size, bool filled);
void shard_open(struct shard* shard);
/* Durable on return. The value follows from the key and the low 12 bits of the version. */
void shard_put(struct shard* shard, uint64_t key, uint64_t version);
/* The key must have a value. */
void shard_get(struct shard* shard, uint64_t key);
/* Checks the structure and every value, and returns how many there are. */
uint64_t shard_check(struct shard* shard);
