#include "firmware/apps/pmem/workloads/scratch.h"

#include "firmware/abi/mailbox.h"

#include <string.h>

extern uint8_t image_base[], image_end[];

void* scratch_take(struct pool* pool, size_t size) {
    static size_t taken;
    const size_t left = (uintptr_t)image_base + AGENT_PROGRAM_SIZE - (uintptr_t)image_end - taken;
    if (size > left)
        pool_fail(pool, "the check needs %zu bytes of RAM, and %zu are left", size, left);
    void* memory = memset(image_end + taken, 0, size);
    taken += (size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
    return memory;
}
