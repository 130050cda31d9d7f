#include "firmware/apps/pmem/structures/dictionary.h"

#include "firmware/apps/pmem/library/transaction.h"
#include "firmware/apps/pmem/structures/hash_table.h"
#include "firmware/runtime/hash.h"

#include <string.h>

/* Each string is an object of its own. */
struct stored_string {
    pool_ref bytes;
    uint64_t size;
};

struct entry {
    struct chained chain;
    struct stored_string key;
    struct stored_string value;
};

struct walk {
    const struct audit* audit;
    pool_ref dictionary;
    dictionary_visitor* visit;
    void* context;
};

static struct string load(const struct pool* pool, struct stored_string stored) {
    return (struct string){pool_at(pool, stored.bytes), stored.size};
}

static struct stored_string store(struct pool* pool, struct string string) {
    void* copy = memcpy(tx_allocate(pool, string.size), string.bytes, string.size);
    return (struct stored_string){pool_ref_of(pool, copy), string.size};
}

static uint64_t hash_of(struct string key) {
    return hash_bytes(0, key.bytes, key.size);
}

/* The link that leads to the key's entry, or the empty one at the end of its chain. */
static pool_ref* link_to(const struct pool* pool, pool_ref dictionary, struct string key) {
    pool_ref* link = hash_table_bucket(pool, pool_at(pool, dictionary), hash_of(key));
    while (*link) {
        struct entry* entry = pool_at(pool, *link);
        if (entry->key.size == key.size && memcmp(pool_at(pool, entry->key.bytes), key.bytes, key.size) == 0)
            break;
        link = &entry->chain.next;
    }
    return link;
}

pool_ref dictionary_create(struct pool* pool, uint64_t expected_keys) {
    return pool_ref_of(pool, hash_table_create(pool, expected_keys));
}

size_t dictionary_get(const struct pool* pool, pool_ref dictionary, struct string key, void* value, size_t room) {
    const pool_ref found = *link_to(pool, dictionary, key);
    if (!found)
        return 0;
    const struct string stored = load(pool, ((const struct entry*)pool_at(pool, found))->value);
    memcpy(value, stored.bytes, stored.size < room ? stored.size : room);
    return stored.size;
}

void dictionary_set(struct pool* pool, pool_ref dictionary, struct string key, struct string value) {
    pool_ref* link = link_to(pool, dictionary, key);
    const struct stored_string copy = store(pool, value);
    struct entry* entry = *link ? pool_at(pool, *link) : tx_allocate(pool, sizeof *entry);
    if (*link) {
        tx_free(pool, pool_at(pool, entry->value.bytes), entry->value.size);
        tx_add(pool, &entry->value, sizeof entry->value);
    } else {
        entry->key = store(pool, key);
        hash_table_append(pool, pool_at(pool, dictionary), link, &entry->chain);
    }
    entry->value = copy;
}

static uint64_t claim_entry(const void* context, pool_ref object) {
    const struct audit* audit = ((const struct walk*)context)->audit;
    const struct entry* entry = audit_claim(audit, object, sizeof *entry);
    audit_claim(audit, entry->key.bytes, entry->key.size);
    audit_claim(audit, entry->value.bytes, entry->value.size);
    return hash_of(load(audit->pool, entry->key));
}

static void visit_entry(const void* context, const void* object) {
    const struct walk* walk = context;
    const struct pool* pool = walk->audit->pool;
    const struct entry* entry = object;
    const struct string key = load(pool, entry->key), value = load(pool, entry->value);
    audit_require(walk->audit, *link_to(pool, walk->dictionary, key) == pool_ref_of(pool, entry), entry,
                  "is not what a search for its key finds");
    walk->visit(walk->context, key, value);
}

void dictionary_check(const struct audit* audit, pool_ref dictionary, dictionary_visitor* visit, void* context) {
    const struct walk walk = {audit, dictionary, visit, context};
    hash_table_check(audit, dictionary, &(struct hash_table_checker){claim_entry, visit_entry, &walk});
}
