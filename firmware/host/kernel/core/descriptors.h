/* A process's open objects, by number. */
#pragma once

#include "firmware/host/kernel/memory/object.h"
#include "firmware/host/kernel/memory/sparse_array.h"

struct descriptors {
    struct sparse_array table; /* of an object's address, plus OPEN_READ and OPEN_WRITE */
    uint32_t first_vacant;     /* none below it is */
};

/* Returns the lowest vacant number, which `descriptor_fill` then cannot fail to fill. That takes a reference. */
uint32_t descriptor_find(struct descriptors* descriptors);
void descriptor_fill(struct descriptors* descriptors, uint32_t number, struct object* object, uint32_t flags);
/* Fails unless it is open with those flags. */
struct object* descriptor_object(const struct descriptors* descriptors, uint64_t number, uint32_t flags);

/* Both close even if they return an error. */
int descriptor_close(struct descriptors* descriptors, uint64_t number);
int descriptors_clear(struct descriptors* descriptors);

void descriptors_copy(struct descriptors* to, const struct descriptors* from);
