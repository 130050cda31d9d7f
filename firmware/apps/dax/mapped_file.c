#include "firmware/apps/dax/mapped_file.h"

#include "firmware/apps/user/system.h"
#include "firmware/runtime/hash.h"
#include "firmware/runtime/persist.h"

static int64_t require(int64_t result) {
    return benchmark_require("its file", result);
}

static int open_file(int flags) {
    return require(sys_open(benchmark_name, OPEN_READ | OPEN_WRITE | flags, 0600));
}

static struct mapped_file map(int file) {
    void* base = NULL;
    const uint64_t size = require(sys_size(file));
    require(sys_mmap(file, 0, size, MAP_READ | MAP_WRITE, &base));
    return (struct mapped_file){base, size, sys_is_direct(file)};
}

static void age(struct mapped_file file) {
    for (uint64_t offset = 0; offset < file.size; offset += CACHE_LINE) {
        for (uint64_t writes = 1 + hash_word(offset) % 4; writes > 0; --writes) {
            *(volatile uint8_t*)(file.base + offset) = 0;
            cache_clean(file.base + offset, 1);
        }
    }
    persist_fence();
}

struct mapped_file mapped_file_create(uint64_t size, bool aged) {
    const int file = open_file(OPEN_CREATE | OPEN_TRUNCATE);
    require(sys_allocate(file, size));
    const struct mapped_file mapped = map(file);
    if (aged && mapped.is_direct)
        age(mapped);
    return mapped;
}

struct mapped_file mapped_file_open(void) {
    return map(open_file(0));
}

void mapped_file_sync(const void* first, uint64_t size) {
    require(sys_msync(first, size));
}
