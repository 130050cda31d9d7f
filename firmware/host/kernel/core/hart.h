/* The harts, and the one lock under which the kernel runs. The kernel is never preempted: it takes no interrupts, and
 * only wakes for them. */
#pragma once

#include "firmware/abi/board.h"
#include "firmware/runtime/cpu.h"

#include <stdbool.h>

CSR_READER(scause)
CSR_READER(stval)
CSR_READER(sepc)

enum trap_cause {
    CAUSE_FETCH_ACCESS = 1,
    CAUSE_ILLEGAL_INSTRUCTION = 2,
    CAUSE_LOAD_MISALIGNED = 4,
    CAUSE_LOAD_ACCESS = 5,
    CAUSE_STORE_MISALIGNED = 6,
    CAUSE_STORE_ACCESS = 7,
    CAUSE_USER_CALL = 8,
    CAUSE_SUPERVISOR_CALL = 9,
    CAUSE_FETCH_PAGE = 12,
    CAUSE_LOAD_PAGE = 13,
    CAUSE_STORE_PAGE = 15,
};

#define ALL_PAGES UINTPTR_MAX

enum hart_state { HART_WITH_AGENT, HART_IDLE, HART_WAKING, HART_BUSY };

struct hart {
    /* A page that machine mode is to flush from the TLB, ALL_PAGES or 0. entry.S expects it first. */
    _Alignas(BOARD_CACHE_LINE) volatile uintptr_t to_flush;
    uint32_t id;
    volatile enum hart_state state;
    struct thread* thread;
    const struct space* space; /* the latest that it ran in; NULL if its TLB cannot be trusted */
    uint64_t code_version;
    uint64_t progressed_at;
    uint64_t slice_end, alarm; /* 0 for none */
    struct attempt* attempt;
    uintptr_t lost_write; /* that a fence has reported */
    bool has_lock;
    bool may_overlap; /* its caller keeps nothing that another hart could change */
    bool has_secrets; /* on its stack */
};

extern struct hart harts[BOARD_MAX_HARTS];
extern uint32_t hart_count;

static inline struct hart* this_hart(void) {
    struct hart* hart;
    __asm__("mv %0, tp" : "=r"(hart));
    return hart;
}

/* For machine mode: calls `work` in supervisor mode. */
void hart_supervise(uint32_t id, void (*work)(void), uintptr_t stack);

/* First come, first served. A hart sleeps while it waits. */
void kernel_lock(void);
void kernel_unlock(void);
/* As `attempt`, for slow work that needs no lock. If the hart may overlap, others enter the kernel meanwhile. */
int overlap(void (*work)(void*), void* argument);

/* For each step of a long loop, so that the bench does not take it for a hang. */
void show_progress(void);

void hart_wake(const struct hart* hart);
void hart_set_alarm(uint64_t time);
void hart_sleep(uint64_t ticks);

enum { SOFTWARE_INTERRUPT = 1 << 1 };

static inline void hart_acknowledge(void) {
    csr_clear(sip, SOFTWARE_INTERRUPT);
}

/* `hart_wake`, or the alarm, must follow whatever makes the condition hold. */
#define DOZE_UNTIL(condition)                                                                                          \
    for (; !(condition); hart_acknowledge())                                                                           \
    wait_for_interrupt()
