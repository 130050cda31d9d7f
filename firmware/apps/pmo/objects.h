/* The calls on persistent memory objects, for programs that end if one fails. */
#pragma once

#include "firmware/apps/common/benchmark.h"
#include "firmware/apps/user/system.h"

enum { FOR_READING = OPEN_READ, FOR_WRITING = OPEN_READ | OPEN_WRITE };

static inline void object_create(const char* name, uint64_t size) {
    benchmark_require(name, sys_pmo_create(name, size, 0600));
}

static inline void object_destroy(const char* name) {
    benchmark_require(name, sys_pmo_destroy(name));
}

/* In place of any other. */
static inline void object_replace(const char* name, uint64_t size) {
    sys_pmo_destroy(name);
    object_create(name, size);
}

static inline void* object_attach(const char* name, int flags) {
    struct pmo_attachment attachment;
    benchmark_require(name, sys_pmo_attach(name, flags, &attachment));
    return (void*)attachment.address;
}

static inline void object_psync(const void* object) {
    benchmark_require("psync", sys_psync(object));
}

static inline void object_detach(const void* object) {
    benchmark_require("detach", sys_pmo_detach(object));
}
