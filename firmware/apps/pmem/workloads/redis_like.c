/* A stand-in for REDIS, with none of its code, protocol or network: four SETs to each GET, on a dictionary. */
#include "firmware/apps/pmem/structures/dictionary.h"
#include "firmware/apps/pmem/workloads/scratch.h"
#include "firmware/apps/pmem/workloads/workload.h"

#include <string.h>

enum { KEY_SIZE = 16, FEWEST_WORDS = 4, MOST_WORDS = 32 };

/* Where a server would keep a request and its reply. */
struct buffers {
    char key[KEY_SIZE];
    uint64_t value[MOST_WORDS];
};

static bool sets(const struct job* job, uint32_t step) {
    return step < job->items || random_below(job, step, 0, 5) != 0;
}

static uint32_t key_number(const struct job* job, uint32_t step) {
    return step < job->items ? step : random_below(job, step, 1, job->items);
}

/* Such as "key:000000000042". */
static struct string make_key(struct buffers* buffers, uint32_t number) {
    static const char prefix[] = {'k', 'e', 'y', ':'};
    memcpy(buffers->key, prefix, sizeof prefix);
    for (size_t place = KEY_SIZE; place > sizeof prefix; number /= 10)
        buffers->key[--place] = '0' + number % 10;
    return (struct string){buffers->key, KEY_SIZE};
}

static struct string make_value(const struct job* job, struct buffers* buffers, uint32_t step) {
    const size_t words = FEWEST_WORDS + random_below(job, step, 2, MOST_WORDS - FEWEST_WORDS + 1);
    fill_words(buffers->value, words, step);
    return (struct string){(const char*)buffers->value, words * sizeof *buffers->value};
}

static pool_ref create(const struct job* job) {
    return dictionary_create(job->pool, job->items);
}

static void take_step(const struct job* job, uint32_t step) {
    struct buffers buffers;
    const struct string key = make_key(&buffers, key_number(job, step));
    if (sets(job, step))
        dictionary_set(job->pool, job->structure, key, make_value(job, &buffers, step));
    else
        dictionary_get(job->pool, job->structure, key, buffers.value, sizeof buffers.value);
}

static void add_entry(void* contents, struct string key, struct string value) {
    contents_add(contents, hash_bytes(0, key.bytes, key.size), value.bytes, value.size);
}

static void survey(const struct job* job, const struct audit* audit, struct contents* found) {
    dictionary_check(audit, job->structure, add_entry, found);
}

static void replay(const struct job* job, uint32_t steps, struct contents* expected) {
    uint32_t* last_set = scratch_take(job->pool, job->items * sizeof *last_set);
    for (uint32_t step = 0; step < steps; ++step)
        if (sets(job, step))
            last_set[key_number(job, step)] = step;
    struct buffers buffers;
    for (uint32_t number = 0; number < job->items; ++number)
        add_entry(expected, make_key(&buffers, number), make_value(job, &buffers, last_set[number]));
}

const struct workload redis_like_workload = {"redis-like", &(const struct driver){create, take_step, survey, replay},
                                             NULL};
