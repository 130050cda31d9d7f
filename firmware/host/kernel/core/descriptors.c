#include "firmware/host/kernel/core/descriptors.h"

#include "firmware/host/kernel/core/failure.h"
#include "firmware/host/kernel/memory/frames.h"
#include "firmware/runtime/cpu.h"

static struct pool description_pool = {.size = sizeof(struct description)};

uint32_t descriptor_find(struct descriptors* descriptors, uint32_t lowest) {
    uint32_t number = most(lowest, descriptors->first_vacant);
    while (*sparse_slot(&descriptors->table, number))
        ++number;
    require(number < SYSTEM_MOST_OPEN, ERROR_TOO_MANY);
    if (lowest <= descriptors->first_vacant)
        descriptors->first_vacant = number;
    pool_reserve(&description_pool);
    return number;
}

void descriptor_share(struct descriptors* descriptors, uint32_t number, struct description* description) {
    *sparse_slot(&descriptors->table, number) = (uintptr_t)description;
    ++description->references;
}

struct description* descriptor_fill(struct descriptors* descriptors, uint32_t number, struct object* object,
                                    uint32_t flags) {
    struct description* description = pool_take(&description_pool);
    description->object = object;
    description->flags = flags & (OPEN_READ | OPEN_WRITE);
    ++object->references;
    descriptor_share(descriptors, number, description);
    return description;
}

bool descriptor_is_open(const struct descriptors* descriptors, uint64_t number) {
    return number < SYSTEM_MOST_OPEN && sparse_get(&descriptors->table, number);
}

struct description* descriptor_get(const struct descriptors* descriptors, uint64_t number, uint32_t flags) {
    struct description* description = number < SYSTEM_MOST_OPEN ? (void*)sparse_get(&descriptors->table, number) : NULL;
    require(description && (description->flags & flags) == flags, ERROR_BAD_DESCRIPTOR);
    return description;
}

int descriptor_close(struct descriptors* descriptors, uint64_t number) {
    struct description* description = descriptor_get(descriptors, number, 0);
    *sparse_slot(&descriptors->table, number) = 0;
    descriptors->first_vacant = least(descriptors->first_vacant, number);
    if (--description->references > 0)
        return 0;
    struct object* object = description->object;
    pool_give(&description_pool, description);
    return object_put(object);
}

int descriptors_clear(struct descriptors* descriptors) {
    int error = 0;
    for (uint64_t number = 0; sparse_next(&descriptors->table, &number); ++number)
        error = first_error(error, descriptor_close(descriptors, number));
    sparse_clear(&descriptors->table);
    return error;
}

void descriptors_copy(struct descriptors* to, const struct descriptors* from) {
    for (uint64_t number = 0, entry; (entry = sparse_next(&from->table, &number)); ++number)
        descriptor_share(to, number, (struct description*)entry);
}
