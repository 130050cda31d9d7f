/* Threads, which are no more than their saved registers, and the harts that run them in turn. */
#pragma once

#include "firmware/host/kernel/core/fpu.h"
#include "firmware/host/kernel/core/hart.h"
#include "firmware/runtime/list.h"

enum { REGISTER_SP = 2, REGISTER_TP = 4, REGISTER_A0 = 10, REGISTER_A1 = 11, REGISTER_A7 = 17 };

struct frame {
    uint64_t x[32];
    uint64_t pc;
};

enum thread_state { THREAD_READY, THREAD_RUNNING, THREAD_WAITING, THREAD_ENDED };
/* Why it is making a system call again, if it is. */
enum wakeup { WAKEUP_NONE, WAKEUP_EVENT, WAKEUP_DEADLINE };

struct thread {
    struct link link;
    struct frame frame;
    struct process* process;
    uint32_t number; /* within its process */
    enum thread_state state;
    enum wakeup wakeup;
    uint32_t id; /* as a POSIX program knows it; a process's first thread has the process's */
    uintptr_t awaited;
    uint64_t deadline;     /* of its wait, or 0 */
    struct fpu_state* fpu; /* NULL until it first uses floating point */
    uintptr_t id_to_clear; /* a word that is zeroed and woken when it exits, or 0 */
    uint64_t ticks;        /* for which it has had a hart; kept only in a POSIX program */
    uint64_t charged_at;
};

/* Runs threads on the calling hart, which has the lock, until none can run on any. `start_hart` fetches another hart
 * from the agent, which is to take the lock and call `scheduler_join`. */
void scheduler_run(void (*start_hart)(uint32_t hart));
void scheduler_join(void);

void thread_make_ready(struct thread* thread);
/* Puts the calling thread to sleep when its system call returns. It makes the same call again when it is woken. An
 * event is any address, of the kernel's or of the process's. */
void thread_await(uintptr_t event);
/* Likewise, but no longer than until that time. A deadline of 0 is none. */
void thread_await_until(uintptr_t event, uint64_t deadline);
/* Gives the calling thread's hart to one that waits for a hart, if there is any. */
void thread_yield(void);
/* Brings the ticks of a POSIX program, and of its threads, up to the present. */
void charge_threads(struct process* process);
/* Returns how many it woke. */
uint64_t wake_threads(const struct process* process, uintptr_t event, uint64_t count);
/* Makes all of them come to the kernel, whether they wait or run. */
void wake_all_threads(const struct process* process);
