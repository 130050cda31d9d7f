/* A key-value store on PMDK's example maps, under the PMEMKV and Whisper benchmarks of FsEncr's Table II. Those maps
 * have no locks, so each thread has its own, with half of the keys. See docs/pmdk-programs.md. */
#include "firmware/apps/common/random.h"
#include "firmware/apps/common/zipfian.h"
#include "firmware/apps/dax/mapped_file.h"
#include "firmware/apps/pmdk/maps.h"
#include "firmware/apps/pmdk/serve.h"
#include "firmware/apps/user/system.h"

#include <stdlib.h>

/* Which of the memory's banks a log shares with its metadata is chance, and moves a run by several percent. The library
 * gives each new thread the next log, so a benchmark goes in rounds, each on new threads. */
enum { THREADS = 2, ROUNDS = 16, YCSB_FIELDS = 10, DEFAULT_VALUE_SIZE = 64 };

static const struct map_ops* const kinds[] = {MAP_BTREE, MAP_CTREE, MAP_HASHMAP_TX};

static struct parameter kibibytes = {"KIBIBYTES", true, PMEMOBJ_MIN_POOL >> 10, 4 << 20, 0};
static struct parameter keys = {"KEYS", true, THREADS, UINT32_MAX, 0};
static struct parameter value_size = {"value", false, sizeof(uint64_t), 1 << 20, DEFAULT_VALUE_SIZE};
static struct parameter filled = {"filled", false, 0, 1, 0};
static struct parameter operations = {"OPERATIONS", true, 0, UINT32_MAX, 0};
static struct parameter fresh = {"new", false, 0, 1, 0};
static struct parameter aged = {"aged", false, 0, 1, 0};

static struct root {
    uint64_t kind, keys_of_thread, value_size;
    TOID(struct map) maps[THREADS];
} * root;

/* What an operation needs is copied out of the pool, where the benchmark's own loads would count as the store's. */
static struct root store;
static struct map_ctx kind;

static void attach(void) {
    store = *root;
    kind = (struct map_ctx){pool, kinds[store.kind]};
}

static uint64_t* find(unsigned thread, uint64_t key) {
    return pmemobj_direct(map_get(&kind, store.maps[thread], key));
}

static uint64_t* require_value(unsigned thread, uint64_t key) {
    uint64_t* value = find(thread, key);
    if (!value)
        benchmark_fail("key %lu is missing; fill the store first", key);
    return value;
}

static void rewrite(uint64_t* value, uint64_t key, uint64_t first_word, uint64_t size) {
    transaction_begin();
    transaction_add(value + first_word, size);
    value_fill(value + first_word, size, key + first_word);
    transaction_commit();
}

static void put(unsigned thread, uint64_t key) {
    uint64_t* value = find(thread, key);
    if (value)
        rewrite(value, key, 0, store.value_size);
    else
        map_add(&kind, store.maps[thread], key, store.value_size);
}

static void get(unsigned thread, uint64_t key) {
    value_check(require_value(thread, key), store.value_size, key);
}

static uint64_t next_key(uint64_t step) {
    return 1 + step % store.keys_of_thread;
}

static uint64_t random_key(unsigned thread, uint64_t step) {
    return 1 + multiply_high(random_at(thread, step), store.keys_of_thread);
}

static void put_next(unsigned thread, uint64_t step) {
    put(thread, next_key(step));
}

static void put_any(unsigned thread, uint64_t step) {
    put(thread, random_key(thread, step));
}

static void put_new(unsigned thread, uint64_t step) {
    put(thread, random_at(thread, step) | 1);
}

static void get_next(unsigned thread, uint64_t step) {
    get(thread, next_key(step));
}

static void get_any(unsigned thread, uint64_t step) {
    get(thread, random_key(thread, step));
}

/* YCSB's workload A, which reads whole records and updates one field. */
static void get_or_update(unsigned thread, uint64_t step) {
    const uint64_t random = random_at(thread, step), key = 1 + scrambled_zipfian(random, store.keys_of_thread);
    const uint64_t field_words = store.value_size / sizeof(uint64_t) / YCSB_FIELDS;
    if (random % 2 == 0)
        get(thread, key);
    else
        rewrite(require_value(thread, key), key, random / 2 % YCSB_FIELDS * field_words,
                field_words * sizeof(uint64_t));
}

static void (*operation)(unsigned thread, uint64_t step);
static uint64_t first_step, last_step;

static void work(unsigned thread) {
    for (uint64_t step = first_step; step < last_step; ++step)
        operation(thread, step);
}

static void operate(void (*each)(unsigned thread, uint64_t step), uint64_t steps) {
    operation = each;
    for (uint64_t round = 0; round < ROUNDS; ++round) {
        first_step = steps * round / ROUNDS;
        last_step = steps * (round + 1) / ROUNDS;
        benchmark_threads(THREADS, work);
    }
}

static void make_file(void) {
    mapped_file_create(kibibytes.value << 10, aged.value);
}

/* The earlier store keeps its room, since freeing it would take as long as filling it. */
static void create(uint64_t chosen) {
    *root = (struct root){.kind = chosen, .keys_of_thread = keys.value / THREADS, .value_size = value_size.value};
    pmemobj_persist(pool, root, sizeof *root);
    attach();
    for (unsigned thread = 0; thread < THREADS; ++thread)
        if (map_create(&kind, &root->maps[thread], NULL) != 0)
            benchmark_fail("%s", pmemobj_errormsg());
    attach();
    if (filled.value)
        operate(put_next, store.keys_of_thread);
}

/* In a page cache the library's fences make nothing durable, so there the last step writes the dirty pages back. */
static void run(void (*each)(unsigned thread, uint64_t step)) {
    if (store.keys_of_thread == 0)
        benchmark_fail("the pool has no store; make one first");
    const bool is_direct = pool_is_direct();
    measure_begin();
    operate(each, operations.value / THREADS);
    if (!is_direct)
        mapped_file_sync(pool, pool_size);
    measure_end();
}

#define COMMAND(name, call)                                                                                            \
    static void name(void) {                                                                                           \
        call;                                                                                                          \
    }
COMMAND(btree, create(0))
COMMAND(ctree, create(1))
COMMAND(hashmap, create(2))
COMMAND(fillseq, run(put_next))
COMMAND(fillrandom, run(put_any))
COMMAND(insert, run(put_new))
COMMAND(readseq, run(get_next))
COMMAND(readrandom, run(get_any))
COMMAND(ycsb, run(get_or_update))

/* Each command begins as a new process would, with nothing mapped. */
static void carry_out(int count, char** words) {
    static const struct command commands[] = {{"btree", btree, {&keys, &value_size, &filled}},
                                              {"ctree", ctree, {&keys, &value_size, &filled}},
                                              {"hashmap", hashmap, {&keys, &value_size, &filled}},
                                              {"fillseq", fillseq, {&operations}},
                                              {"fillrandom", fillrandom, {&operations}},
                                              {"overwrite", fillrandom, {&operations}},
                                              {"insert", insert, {&operations}},
                                              {"readseq", readseq, {&operations}},
                                              {"readrandom", readrandom, {&operations}},
                                              {"ycsb", ycsb, {&operations}},
                                              {NULL, NULL, {NULL}}};
    const struct command* command = command_parse(words[0], commands, count, words);
    if (!command)
        exit(2);
    command->body();
    value_size.value = DEFAULT_VALUE_SIZE;
    filled.value = 0;
    pool_unmap_all();
}

static void serve(void) {
    root = fresh.value ? pool_create(sizeof *root) : pool_open();
    attach();
    pool_unmap_all();
    serve_lines(carry_out);
}

int main(int argc, char** argv) {
    static const struct command commands[] = {
        {"file", make_file, {&kibibytes, &aged}}, {"serve", serve, {&fresh}}, {NULL, NULL, {NULL}}};
    return benchmark_main(commands, argc, argv);
}
