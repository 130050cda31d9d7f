/* The part of Linux's interface for 64-bit RISC-V that several files here share. A constant or a structure that only
 * one call has is declared beside it. */
#pragma once

#include "firmware/host/kernel/core/failure.h"

/* Each is served by the function posix_NAME. */
/* clang-format off */
#define LINUX_CALLS(X)                                                                                                 \
    X(getcwd, 17) X(dup, 23) X(dup3, 24) X(fcntl, 25) X(ioctl, 29) X(mkdirat, 34) X(unlinkat, 35) X(truncate, 45)      \
    X(ftruncate, 46) X(fallocate, 47) X(faccessat, 48) X(chdir, 49) X(fchdir, 50) X(fchmod, 52) X(fchmodat, 53)        \
    X(fchownat, 54) X(fchown, 55) X(openat, 56) X(close, 57) X(getdents64, 61) X(lseek, 62) X(read, 63) X(write, 64)   \
    X(readv, 65) X(writev, 66) X(pread64, 67) X(pwrite64, 68) X(readlinkat, 78) X(newfstatat, 79) X(fstat, 80)         \
    X(fsync, 82) X(fdatasync, 83) X(exit, 93) X(exit_group, 94) X(set_tid_address, 96) X(futex, 98)                    \
    X(clock_gettime, 113) X(clock_getres, 114) X(clock_nanosleep, 115) X(sched_getaffinity, 123) X(sched_yield, 124)   \
    X(kill, 129) X(tgkill, 131) X(uname, 160) X(umask, 166) X(getcpu, 168) X(getpid, 172) X(getppid, 173)              \
    X(getuid, 174) X(geteuid, 175) X(getgid, 176) X(getegid, 177) X(gettid, 178) X(sysinfo, 179) X(brk, 214)           \
    X(munmap, 215) X(clone, 220) X(mmap, 222) X(mprotect, 226) X(msync, 227) X(madvise, 233) X(wait4, 260)             \
    X(prlimit64, 261) X(renameat2, 276) X(getrandom, 278)
/* clang-format on */

enum linux_call {
#define X(name, number) LINUX_CALL_##name = (number),
    LINUX_CALLS(X)
#undef X
};

enum linux_errno {
    LINUX_EPERM = 1,
    LINUX_ENOENT = 2,
    LINUX_ESRCH = 3,
    LINUX_EIO = 5,
    LINUX_EBADF = 9,
    LINUX_ECHILD = 10,
    LINUX_EAGAIN = 11,
    LINUX_ENOMEM = 12,
    LINUX_EACCES = 13,
    LINUX_EFAULT = 14,
    LINUX_EBUSY = 16,
    LINUX_EEXIST = 17,
    LINUX_ENODEV = 19,
    LINUX_ENOTDIR = 20,
    LINUX_EISDIR = 21,
    LINUX_EINVAL = 22,
    LINUX_EMFILE = 24,
    LINUX_ENOTTY = 25,
    LINUX_EFBIG = 27,
    LINUX_ENOSPC = 28,
    LINUX_ESPIPE = 29,
    LINUX_EROFS = 30,
    LINUX_ERANGE = 34,
    LINUX_ENAMETOOLONG = 36,
    LINUX_ENOSYS = 38,
    LINUX_ENOTEMPTY = 39,
    LINUX_EOPNOTSUPP = 95,
    LINUX_ETIMEDOUT = 110,
    LINUX_ENOKEY = 126,
    LINUX_EKEYREJECTED = 129,
};

/* For `fail` and `require`, where the kernel has no error of its own that means the same. */
enum { FIRST_ERRNO = 0x100 };
#define ERRNO(name) ((enum system_error)(FIRST_ERRNO + LINUX_##name))

enum { LINUX_O_ACCMODE = 3, LINUX_O_APPEND = 02000 };
enum { LINUX_AT_FDCWD = -100, LINUX_AT_EMPTY_PATH = 0x1000 };

struct linux_timespec {
    int64_t seconds, nanoseconds;
};
