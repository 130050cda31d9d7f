/* A first-in, first-out list of values of one size. The caller commits the changes. */
#pragma once

#include "firmware/apps/pmem/library/audit.h"

/* A volatile handle. */
struct queue {
    struct pool* pool;
    pool_ref head;
    size_t value_size;
};

typedef void queue_visitor(void* context, uint64_t position, const void* value);

/* Returns the head of an empty queue. */
pool_ref queue_create(struct pool* pool);
void queue_push(const struct queue* queue, const void* value);
/* Copies the oldest value out and removes it, if there is one. */
bool queue_pop(const struct queue* queue, void* value);
/* Checks the invariants, claims all objects, and visits each value, oldest first. */
void queue_check(const struct queue* queue, const struct audit* audit, queue_visitor* visit, void* context);
