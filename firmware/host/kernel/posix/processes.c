/* Making processes and threads, ending processes and waiting for them. */
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/calls.h"

enum { SIGILL = 4, SIGABRT = 6, SIGBUS, SIGKILL = 9, SIGSEGV = 11, SIGCHLD = 17, SIGCONT, SIGSTOP, SIGTTOU = 22 };
enum { SIGURG = 23, SIGWINCH = 28, FIRST_REALTIME_SIGNAL = 32, LAST_SIGNAL = 64 };
enum {
    CLONE_AS_THREAD = 0x10f00, /* CLONE_VM, CLONE_FS, CLONE_FILES, CLONE_SIGHAND and CLONE_THREAD */
    CLONE_SYSVSEM = 0x40000,
    CLONE_SETTLS = 0x80000,
    CLONE_PARENT_SETTID = 0x100000,
    CLONE_CHILD_CLEARTID = 0x200000,
    CLONE_CHILD_SETTID = 0x1000000,
    CLONE_OPTIONS = CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID,
};
enum { WNOHANG = 1 };

struct id_word {
    struct space* space;
    uintptr_t address;
    uint32_t id;
};

static void store_id(void* id_word) {
    const struct id_word* word = id_word;
    copy_to_user(word->space, word->address, &word->id, sizeof word->id);
}

/* It makes a thread as pthread_create asks, or a process as fork does. The new thread cannot run before the call ends.
 * As in Linux, an id that cannot be stored is no error. */
int64_t posix_clone(struct process* process, const uint64_t* a) {
    const uint64_t flags = a[0], kind = flags & ~(uint64_t)CLONE_OPTIONS;
    require(kind == CLONE_AS_THREAD || kind == SIGCHLD, ERRNO(ENOSYS));
    struct thread* thread =
        kind == SIGCHLD ? process_fork(process->credentials.user, process->credentials.group) : thread_clone();
    if (a[1])
        thread->frame.x[REGISTER_SP] = a[1];
    if (flags & CLONE_PARENT_SETTID)
        attempt(store_id, &(struct id_word){&process->space, a[2], thread->id});
    if (flags & CLONE_SETTLS)
        thread->frame.x[REGISTER_TP] = a[3];
    if (flags & CLONE_CHILD_SETTID)
        attempt(store_id, &(struct id_word){&thread->process->space, a[4], thread->id});
    if (flags & CLONE_CHILD_CLEARTID)
        thread->id_to_clear = a[4];
    return thread->id;
}

int64_t posix_exit_group(struct process* process, const uint64_t* a) {
    process_end(process, (uint8_t)a[0]);
    return 0;
}

/* An exit status in the second byte, or in the first the signal with which Linux would have ended it. */
static int wait_status(const struct process* child) {
    switch (-child->status) {
    case ERROR_BAD_ADDRESS:
        return SIGSEGV;
    case ERROR_BUS:
    case ERROR_BEYOND_END:
        return SIGBUS;
    case ERROR_ILLEGAL:
        return SIGILL;
    case ERROR_ABORTED:
    case ERROR_KILLED:
        return child->posix.signal;
    default:
        return child->status < 0 ? SIGKILL : child->status << 8;
    }
}

/* All processes are in one process group. A bad address for the status must not lose the child. */
int64_t posix_wait4(struct process* process, const uint64_t* a) {
    require(a[3] == 0, ERRNO(ENOSYS));
    struct process* child = process_child(a[0] == 0 ? ANY_CHILD : (int64_t)a[0]);
    require(child, ERRNO(ECHILD));
    if (child->threads != 0 && a[2] & WNOHANG)
        return 0;
    if (child->threads == 0 && a[1])
        copy_to_user(&process->space, a[1], &(int){wait_status(child)}, sizeof(int));
    const uint32_t id = child->id;
    process_reap(child);
    return id;
}

/* No handler can be set, so a signal has its default action. One that a process sends itself is reported as a fault,
 * with the place from which it was sent. */
static int64_t send_signal(struct process* target, uint64_t signal) {
    require(target, ERRNO(ESRCH));
    require(signal <= LAST_SIGNAL, ERROR_INVALID);
    require(signal < FIRST_REALTIME_SIGNAL && (signal < SIGSTOP || signal > SIGTTOU), ERRNO(ENOSYS));
    if (signal == 0 || signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH ||
        target->is_ending)
        return 0;
    const int error = signal == SIGABRT ? ERROR_ABORTED : ERROR_KILLED;
    target->posix.signal = signal;
    target->catcher = 0;
    if (target == this_process())
        process_fault(this_hart()->thread, error, 0);
    else
        process_end(target, -error);
    return 0;
}

int64_t posix_kill(struct process* process, const uint64_t* a) {
    require((int64_t)a[0] > 0, ERRNO(ENOSYS));
    return send_signal(a[0] == process->id ? process : process_child(a[0]), a[1]);
}

int64_t posix_tgkill(struct process* process, const uint64_t* a) {
    return send_signal(a[0] == process->id ? process : NULL, a[2]);
}

int64_t posix_getpid(struct process* process, const uint64_t* a) {
    (void)a;
    return process->id;
}

int64_t posix_getppid(struct process* process, const uint64_t* a) {
    (void)a;
    return process->parent ? process->parent->id : 0;
}

int64_t posix_getuid(struct process* process, const uint64_t* a) {
    (void)a;
    return process->credentials.user;
}

int64_t posix_geteuid(struct process* process, const uint64_t* a) {
    return posix_getuid(process, a);
}

int64_t posix_getgid(struct process* process, const uint64_t* a) {
    (void)a;
    return process->credentials.group;
}

int64_t posix_getegid(struct process* process, const uint64_t* a) {
    return posix_getgid(process, a);
}
