/* Whatever a process can hold by a descriptor and map. Its pages are counted from zero. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct object;

/* An object without `page` cannot be mapped. That and `sync` may fail, and may use `overlap`; after that the object
 * may be gone, so they must return at once. */
struct object_kind {
    /* Returns the kernel's address of a page that is to be mapped; or NULL, after `overlap`, to be asked again. */
    uint8_t* (*page)(struct object* object, uint64_t index);
    /* A mapping of the page that had been written is gone. */
    void (*dirtied)(struct object* object, uint64_t index);
    /* Makes part of a page durable by the next `persist_barrier`. Returns false to be asked again. */
    bool (*sync)(struct object* object, uint64_t index, uint32_t from, uint32_t size);
    /* The last descriptor and mapping are gone, perhaps because a process died. Returns an error or 0. */
    int (*release)(struct object* object);
};

struct object {
    const struct object_kind* kind;
    uint32_t references;
    struct area* areas;
};

static inline int object_put(struct object* object) {
    return --object->references == 0 ? object->kind->release(object) : 0;
}

/* Takes pages out of every mapping in which they have the marks, and out of every TLB. A later access faults. Returns
 * whether there were any. */
bool object_unmap_marked(struct object* object, uint64_t first, uint64_t end, uint32_t marks);

static inline bool object_unmap(struct object* object, uint64_t first, uint64_t end) {
    return object_unmap_marked(object, first, end, 0);
}

/* Clears PAGE_ACCESSED or PAGE_DIRTY in every mapping of a page, and returns whether any had it. A later store is
 * sure to mark the page dirty again; a later access need not mark it accessed. */
bool object_take_mark(struct object* object, uint64_t index, uint32_t mark);
