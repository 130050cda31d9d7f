/* A store of strings by string keys. The caller commits the changes. */
#pragma once

#include "firmware/apps/pmem/library/audit.h"

struct string {
    const char* bytes;
    size_t size;
};

typedef void dictionary_visitor(void* context, struct string key, struct string value);

pool_ref dictionary_create(struct pool* pool, uint64_t expected_keys);
/* Copies out as much of the value as there is room for. Returns its whole size, or zero if the key has none. */
size_t dictionary_get(const struct pool* pool, pool_ref dictionary, struct string key, void* value, size_t room);
void dictionary_set(struct pool* pool, pool_ref dictionary, struct string key, struct string value);
/* Checks the invariants, claims all objects, and visits each entry. */
void dictionary_check(const struct audit* audit, pool_ref dictionary, dictionary_visitor* visit, void* context);
