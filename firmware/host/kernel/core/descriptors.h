/* A process's open objects, by number. */
#pragma once

#include "firmware/host/kernel/memory/object.h"
#include "firmware/host/kernel/memory/sparse_array.h"

/* What one open makes. Duplicates of its descriptor share it, and so does a child. */
struct description {
    struct object* object;
    uint32_t references;
    uint8_t flags; /* OPEN_READ and OPEN_WRITE */
    bool appends;
    uint64_t position;
};

struct descriptors {
    struct sparse_array table; /* of descriptions */
    uint32_t first_vacant;     /* none below it is */
};

/* Returns the lowest vacant number from `lowest` on. Filling it, in either way, then cannot fail. */
uint32_t descriptor_find(struct descriptors* descriptors, uint32_t lowest);
/* It takes a reference to the object. */
struct description* descriptor_fill(struct descriptors* descriptors, uint32_t number, struct object* object,
                                    uint32_t flags);
void descriptor_share(struct descriptors* descriptors, uint32_t number, struct description* description);

bool descriptor_is_open(const struct descriptors* descriptors, uint64_t number);
/* Fails unless it is open with those flags. */
struct description* descriptor_get(const struct descriptors* descriptors, uint64_t number, uint32_t flags);

/* Both close even if they return an error. */
int descriptor_close(struct descriptors* descriptors, uint64_t number);
int descriptors_clear(struct descriptors* descriptors);

void descriptors_copy(struct descriptors* to, const struct descriptors* from);
