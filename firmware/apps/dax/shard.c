#include "firmware/apps/dax/shard.h"

#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/workloads/contents.h"
#include "firmware/apps/user/system.h"

enum { PAGE = SYSTEM_PAGE_SIZE, POOL_OVERHEAD = 16 * PAGE, INDEX_BYTES_PER_KEY = 160, VERSION_SHIFT = 20 };

/* The link says which one this is. */
extern const struct map_index this_index;

static const char kind[] = "dax store";

struct root {
    uint64_t keys, value_size;
    pool_ref head;
};

uint64_t shard_size(uint64_t keys, uint64_t value_size) {
    uint64_t block = BOARD_CACHE_LINE;
    while (block < value_size)
        block *= 2;
    return POOL_OVERHEAD + keys * (block + INDEX_BYTES_PER_KEY) / PAGE * PAGE;
}

static void use(struct shard* shard, const struct root* root) {
    if (root->keys == 0 || root->keys > MOST_KEYS || root->value_size > MOST_VALUE_SIZE)
        pool_fail(&shard->pool, "the pool claims %lu keys with values of %lu bytes", root->keys, root->value_size);
    shard->map = (struct map){&this_index, &shard->pool, root->head, root->value_size};
    shard->keys = root->keys;
}

void shard_create(struct shard* shard, uint64_t keys, uint64_t value_size, bool filled) {
    struct root* root = pool_create(&shard->pool, kind, sizeof *root);
    *root = (struct root){keys, value_size, map_create(&this_index, &shard->pool, keys)};
    use(shard, root);
    for (uint64_t key = 0; filled && key < keys; ++key)
        shard_put(shard, key, 0);
    pool_publish(&shard->pool);
}

void shard_open(struct shard* shard) {
    use(shard, pool_open(&shard->pool, kind));
}

void shard_put(struct shard* shard, uint64_t key, uint64_t version) {
    fill_words(shard->value, shard->map.value_size / sizeof(uint64_t), version << VERSION_SHIFT | key);
    map_put(&shard->map, key, shard->value);
    tx_commit(&shard->pool);
}

void shard_get(struct shard* shard, uint64_t key) {
    if (!map_get(&shard->map, key, shard->value))
        pool_fail(&shard->pool, "key %lu has no value; create the store with filled=1", key);
    if (shard->value[0] % MOST_KEYS != key)
        pool_fail(&shard->pool, "key %lu has another's value", key);
}

struct survey {
    struct shard* shard;
    uint64_t entries;
};

static void check_value(void* context, uint64_t key, const void* value) {
    struct survey* survey = context;
    struct shard* shard = survey->shard;
    const uint64_t *found = value, words = shard->map.value_size / sizeof(uint64_t);
    fill_words(shard->value, words, found[0] >> VERSION_SHIFT << VERSION_SHIFT | key);
    for (uint64_t word = 0; word < words; ++word)
        if (found[word] != shard->value[word])
            pool_fail(&shard->pool, "the value of key %lu is damaged", key);
    ++survey->entries;
}

uint64_t shard_check(struct shard* shard) {
    void* scratch = NULL;
    const int error = sys_mmap(-1, 0, audit_scratch_size(&shard->pool), MAP_READ | MAP_WRITE, &scratch);
    if (error < 0)
        pool_fail(&shard->pool, "the check has no room: %s", sys_error_text(error));
    const struct audit audit = audit_begin(&shard->pool, scratch);
    struct survey survey = {shard, 0};
    map_check(&shard->map, &audit, check_value, &survey);
    audit_end(&audit);
    return survey.entries;
}
