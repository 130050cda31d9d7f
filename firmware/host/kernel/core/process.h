/* Processes: an address space, credentials, descriptors and threads. */
#pragma once

#include "firmware/abi/kernel.h"
#include "firmware/host/kernel/core/descriptors.h"
#include "firmware/host/kernel/core/scheduler.h"
#include "firmware/host/kernel/memory/space.h"
#include "firmware/host/kernel/store/keys.h"

/* What only a POSIX program has. A child begins with its parent's, but for the ticks. */
struct posix_state {
    uintptr_t heap_start, heap_end;
    struct object* directory; /* the working directory; NULL until it leaves the root */
    uint64_t ticks;           /* for which its threads have had harts */
    uint32_t umask;
    int signal; /* that killed it */
};

struct process {
    uint32_t id;            /* 0 for a free slot */
    struct process* parent; /* NULL if the bench started it, or its parent has ended */
    struct space space;
    struct credentials credentials;
    struct descriptors descriptors;
    uint64_t threads, unjoined; /* a bit for each */
    uintptr_t catcher;          /* of its faults, or 0 */
    bool is_trusted;            /* the bench started it, so it may take any identity */
    bool is_server;
    bool is_posix;
    volatile bool is_ending;
    int status;
    uintptr_t fault_pc, fault_address;
    struct posix_state posix;
};

static inline struct process* this_process(void) {
    return this_hart()->thread->process;
}

/* For the bench. When it has no threads left, its slot is the caller's to free. */
struct process* process_start(const struct user_program* program);
/* Returns the child's thread. */
struct thread* process_fork(uint32_t user, uint32_t group);
/* The caller's child with that id, or NULL. For ANY_CHILD it is one that has ended, if any has. */
struct process* process_child(int64_t id);
enum { ANY_CHILD = -1 };
/* Frees the slot of a child that has ended, and returns true. If it still runs, the caller is put to sleep until any
 * of its children ends. */
bool process_reap(struct process* child);
void process_become(uint32_t user, uint32_t group);

/* Its threads stop, and the last of them unmaps and closes all that it has. Its children end too. */
void process_end(struct process* process, int status);
/* Ends the thread's process, unless that catches faults. */
void process_fault(struct thread* thread, int error, uintptr_t address);
/* For when no thread can run: ends all processes but the server. Returns whether there were any. */
bool process_end_deadlock(void);

uint32_t thread_create(uintptr_t pc, uint64_t first, uint64_t second);
/* A copy of the calling thread, with an id of its own, for which the system call returns 0. */
struct thread* thread_clone(void);
void thread_join(uint64_t number);
void thread_retire(struct thread* thread);
