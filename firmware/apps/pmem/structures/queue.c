#include "firmware/apps/pmem/structures/queue.h"

#include "firmware/apps/pmem/library/transaction.h"

#include <string.h>

struct ends {
    pool_ref oldest;
    pool_ref newest;
    uint64_t length;
};

struct node {
    pool_ref newer;
    uint8_t value[];
};

static size_t node_size(const struct queue* queue) {
    return sizeof(struct node) + queue->value_size;
}

pool_ref queue_create(struct pool* pool) {
    struct ends* ends = tx_allocate(pool, sizeof *ends);
    *ends = (struct ends){0};
    return pool_ref_of(pool, ends);
}

void queue_push(const struct queue* queue, const void* value) {
    struct pool* pool = queue->pool;
    struct node* node = tx_allocate(pool, node_size(queue));
    node->newer = 0;
    memcpy(node->value, value, queue->value_size);

    struct ends* ends = pool_at(pool, queue->head);
    tx_add(pool, ends, sizeof *ends);
    pool_ref* link = ends->newest ? &((struct node*)pool_at(pool, ends->newest))->newer : &ends->oldest;
    tx_set(pool, link, pool_ref_of(pool, node));
    ends->newest = *link;
    ++ends->length;
}

bool queue_pop(const struct queue* queue, void* value) {
    struct pool* pool = queue->pool;
    struct ends* ends = pool_at(pool, queue->head);
    if (!ends->oldest)
        return false;
    const struct node* node = pool_at(pool, ends->oldest);
    memcpy(value, node->value, queue->value_size);
    tx_add(pool, ends, sizeof *ends);
    ends->oldest = node->newer;
    if (--ends->length == 0)
        ends->newest = 0;
    tx_free(pool, node, node_size(queue));
    return true;
}

void queue_check(const struct queue* queue, const struct audit* audit, queue_visitor* visit, void* context) {
    const struct ends* ends = audit_claim(audit, queue->head, sizeof *ends);
    uint64_t length = 0;
    pool_ref last = 0;
    for (pool_ref next = ends->oldest; next; ++length) {
        const struct node* node = audit_claim(audit, next, node_size(queue));
        visit(context, length, node->value);
        last = next;
        next = node->newer;
    }
    audit_require(audit, ends->newest == last, ends, "does not know the last node");
    audit_require(audit, ends->length == length, ends, "miscounts its nodes");
}
