/* A key-value store in a mapped file, under the PMEMKV and Whisper benchmarks of FsEncr's Table II. A pool serves one
 * thread, so each has half of the file and of the keys. See docs/dax-programs.md. */
#include "firmware/apps/common/random.h"
#include "firmware/apps/common/zipfian.h"
#include "firmware/apps/dax/mapped_file.h"
#include "firmware/apps/dax/shard.h"
#include "firmware/apps/user/system.h"

#include <stdio.h>

enum { THREADS = 2 };

static struct parameter keys = {"KEYS", true, THREADS, MOST_KEYS, 0};
static struct parameter value_size = {"value", false, sizeof(uint64_t), MOST_VALUE_SIZE, 64};
static struct parameter filled = {"filled", false, 0, 1, 1};
static struct parameter operations = {"OPERATIONS", true, 0, UINT32_MAX, 0};
static struct parameter durable = {"durable", false, 0, 1, 1};
static struct parameter aged = {"aged", false, 0, 1, 0};
static struct parameter seed = {"seed", false, 0, UINT64_MAX, 1};

static struct shard shards[THREADS];
static void (*task)(struct shard* shard);
static void (*operation)(struct shard* shard, uint64_t step, uint64_t random);

/* The first thread takes what does not divide. */
static uint64_t share_of(const struct shard* shard, uint64_t total) {
    return total / THREADS + (shard == shards ? total % THREADS : 0);
}

static void attach(struct mapped_file file) {
    for (unsigned thread = 0; thread < THREADS; ++thread) {
        struct pool* pool = &shards[thread].pool;
        pool_attach(pool, file.base + thread * (file.size / THREADS), file.size / THREADS,
                    durable.value && file.is_direct && sys_needs_flush());
        if (durable.value && !file.is_direct)
            pool->sync = mapped_file_sync;
    }
}

static void do_task(struct pool* pool, const void* shard) {
    (void)pool;
    task((struct shard*)shard);
}

static void try_task(unsigned thread) {
    const char* failure = pool_try(&shards[thread].pool, do_task, &shards[thread]);
    if (failure)
        benchmark_fail("%s", failure);
}

static void on_each_thread(void (*work)(struct shard*)) {
    task = work;
    benchmark_threads(THREADS, try_task);
}

static void create_shard(struct shard* shard) {
    shard_create(shard, share_of(shard, keys.value), value_size.value, filled.value);
}

static void create(void) {
    if (value_size.value % sizeof(uint64_t) != 0)
        benchmark_fail("value must be a multiple of %zu, not %lu", sizeof(uint64_t), value_size.value);
    attach(mapped_file_create(THREADS * shard_size(share_of(shards, keys.value), value_size.value), aged.value));
    on_each_thread(create_shard);
}

static void operate(struct shard* shard) {
    for (uint64_t step = 0; step < share_of(shard, operations.value); ++step)
        operation(shard, step, random_at(seed.value, step * THREADS + (shard - shards)));
}

static void run(void (*each)(struct shard*, uint64_t step, uint64_t random)) {
    const struct mapped_file file = mapped_file_open();
    attach(file);
    on_each_thread(shard_open);
    operation = each;
    measure_begin();
    on_each_thread(operate);
    if (!durable.value)
        mapped_file_sync(file.base, file.size);
    measure_end();
}

static void put_next(struct shard* shard, uint64_t step, uint64_t random) {
    shard_put(shard, step % shard->keys, random);
}

static void put_any(struct shard* shard, uint64_t step, uint64_t random) {
    shard_put(shard, multiply_high(random, shard->keys), step);
}

static void get_next(struct shard* shard, uint64_t step, uint64_t random) {
    (void)random;
    shard_get(shard, step % shard->keys);
}

static void get_any(struct shard* shard, uint64_t step, uint64_t random) {
    (void)step;
    shard_get(shard, multiply_high(random, shard->keys));
}

/* YCSB's workload A. */
static void get_or_put(struct shard* shard, uint64_t step, uint64_t random) {
    const uint64_t key = scrambled_zipfian(random, shard->keys);
    if (random % 2 == 0)
        shard_get(shard, key);
    else
        shard_put(shard, key, step);
}

static void fill_in_order(void) {
    run(put_next);
}

static void write_at_random(void) {
    run(put_any);
}

static void read_in_order(void) {
    run(get_next);
}

static void read_at_random(void) {
    run(get_any);
}

static void ycsb(void) {
    run(get_or_put);
}

static uint64_t entries[THREADS];

static void check_shard(struct shard* shard) {
    shard_open(shard);
    entries[shard - shards] = shard_check(shard);
}

static void check(void) {
    attach(mapped_file_open());
    on_each_thread(check_shard);
    uint64_t total = 0;
    for (unsigned thread = 0; thread < THREADS; ++thread)
        total += entries[thread];
    printf("%lu\n", total);
}

int main(int argc, char** argv) {
    static const struct command commands[] = {{"create", create, {&keys, &value_size, &filled, &aged}},
                                              {"fillseq", fill_in_order, {&operations, &durable}},
                                              {"fillrandom", write_at_random, {&operations, &durable, &seed}},
                                              {"overwrite", write_at_random, {&operations, &durable, &seed}},
                                              {"readseq", read_in_order, {&operations}},
                                              {"readrandom", read_at_random, {&operations, &seed}},
                                              {"ycsb", ycsb, {&operations, &durable, &seed}},
                                              {"check", check, {NULL}},
                                              {NULL, NULL, {NULL}}};
    return benchmark_main(commands, argc, argv);
}
