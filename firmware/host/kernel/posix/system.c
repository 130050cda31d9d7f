/* What a program may ask about the machine. */
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/calls.h"
#include "firmware/host/kernel/posix/devices.h"
#include "firmware/host/kernel/posix/start.h"

int64_t posix_uname(struct process* process, const uint64_t* a) {
    static const char names[6][65] = {"Coffer", "coffer", "1", "1", "riscv64", ""};
    copy_to_user(&process->space, a[0], names, sizeof names);
    return 0;
}

int64_t posix_sysinfo(struct process* process, const uint64_t* a) {
    const struct {
        uint64_t uptime, loads[3], total_ram, free_ram, others[7], unit;
    } answer = {.uptime = read_time() / BOARD_TIMEBASE_HZ,
                .total_ram = frames_total(),
                .free_ram = frames_vacant(),
                .unit = PAGE_SIZE};
    copy_to_user(&process->space, a[0], &answer, sizeof answer);
    return 0;
}

/* Limits can be read, and not set. */
int64_t posix_prlimit64(struct process* process, const uint64_t* a) {
    enum { RLIMIT_STACK = 3, RLIMIT_NOFILE = 7, LIMIT_COUNT = 16 };
    require((a[0] == 0 || a[0] == process->id) && a[2] == 0, ERRNO(ENOSYS));
    require(a[1] < LIMIT_COUNT, ERROR_INVALID);
    const uint64_t limit = a[1] == RLIMIT_STACK    ? POSIX_STACK_SIZE
                           : a[1] == RLIMIT_NOFILE ? SYSTEM_MOST_OPEN
                                                   : UINT64_MAX;
    if (a[3])
        copy_to_user(&process->space, a[3], (const uint64_t[]){limit, limit}, 2 * sizeof limit);
    return 0;
}

/* Any thread may run on any hart. */
int64_t posix_sched_getaffinity(struct process* process, const uint64_t* a) {
    const uint64_t mask = (1UL << hart_count) - 1;
    require(a[1] >= sizeof mask, ERROR_INVALID);
    copy_to_user(&process->space, a[2], &mask, sizeof mask);
    return sizeof mask;
}

int64_t posix_getcpu(struct process* process, const uint64_t* a) {
    if (a[0])
        copy_to_user(&process->space, a[0], &this_hart()->id, sizeof this_hart()->id);
    if (a[1])
        copy_to_user(&process->space, a[1], &(uint32_t){0}, sizeof(uint32_t)); /* the memory node */
    return 0;
}

int64_t posix_getrandom(struct process* process, const uint64_t* a) {
    read_random(&process->space, a[0], a[1]);
    return a[1];
}
