#include "firmware/ssd/kernel/core.h"

static struct {
    _Alignas(16) uint8_t trap_stack[512]; /* context.S finds it just below */
    struct core core;
} cores[SSD_MAX_CORES];

void core_start(uint32_t index) {
    struct core* core = &cores[index].core;
    core->index = index;
    core->tag = (uint64_t)index << SSD_CORE_SHIFT;
    core->events = SSD_SYSTEM + (index == MAIN_CORE ? SSD_SYSTEM_EVENT : SSD_SYSTEM_EVENTS + index * sizeof(uint64_t));
    __asm__ volatile("mv gp, %0" : : "r"(core) : "memory");
}
