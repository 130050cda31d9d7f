/* The controller's cores. Every piece of the firmware's state belongs to one of them, and a task goes to the core that
 * has what it needs, so nothing is locked across cores. Core 0 has the commands and the translation layer. The others
 * share out the write buffer, and with it the work on each page. */
#pragma once

#include "firmware/abi/ssd.h"

struct task;

/* Tasks that wait for something, in order of arrival. All zeros is an empty queue. Only one core may use it. */
struct waiters {
    struct task* first;
    struct task* last; /* only if there is a first */
};

struct core {
    void* scheduler_stack; /* first, for context.S */
    struct task* current;  /* NULL while all wait */
    struct waiters ready;
    struct task* finished; /* the latest first */
    struct task* sleeping; /* the earliest to wake first */
    uint64_t tag;          /* its number, as the hardware wants it beside an address */
    uintptr_t events;      /* its register */
    uint32_t index;
    uint32_t events_taken;
    struct shard* shard;   /* of the write buffer, if it has one */
    struct batch* batches; /* that are not in use */
};

enum { MAIN_CORE = 0 };

static inline struct core* this_core(void) {
    struct core* core;
    __asm__ volatile("mv %0, gp" : "=r"(core));
    return core;
}

/* Each core calls this first. */
void core_start(uint32_t index);
