#include "firmware/apps/common/compute.h"

#include "firmware/host/machine.h"

void expect(bool holds, const char* what) {
    if (holds)
        return;
    printf("expected that %s\n", what);
    machine_finish(1);
}

void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    (void)device_tree, (void)next_stage;
    if (hart != 0)
        return;
    const uint64_t start = read_minstret();
    const uint64_t digest = compute();
    printf("digest %016lx after %lu instructions\n", digest, read_minstret() - start);
    machine_finish(0);
}
