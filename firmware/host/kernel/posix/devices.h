/* The character devices, which have paths but are not in the file system. */
#pragma once

#include "firmware/host/kernel/memory/space.h"

struct device {
    struct object object;
    const char* path;
    /* Fills a buffer. With NULL, every read finds the end of the file. */
    void (*read)(struct space* space, uintptr_t to, uint64_t size);
    /* With NULL, what is written is thrown away. */
    void (*write)(struct space* space, uintptr_t from, uint64_t size);
};

extern struct device console;

/* Both return NULL if it is no device. */
struct device* device_at(const char* path);
struct device* device_of(struct object* object);

void read_random(struct space* space, uintptr_t to, uint64_t size);
