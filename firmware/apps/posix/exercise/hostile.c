/* Calls that must fail, and do no harm. */
#include "firmware/abi/board.h"
#include "firmware/apps/posix/exercise/exercise.h"
#include "firmware/apps/user/system.h"
#include "firmware/runtime/hash.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static void pass_bad_pointer(int fd, int directory, uintptr_t bad) {
    REFUSED(syscall(SYS_openat, AT_FDCWD, bad, O_RDONLY), EFAULT);
    REFUSED(syscall(SYS_pread64, fd, bad, 8, 0), EFAULT);
    REFUSED(syscall(SYS_write, fd, bad, 8), EFAULT);
    REFUSED(syscall(SYS_write, STDOUT_FILENO, bad, 8), EFAULT);
    REFUSED(syscall(SYS_writev, fd, bad, 1), EFAULT);
    REFUSED(syscall(SYS_fstat, fd, bad), EFAULT);
    REFUSED(syscall(SYS_getdents64, directory, bad, PAGE), EFAULT);
    REFUSED(syscall(SYS_getcwd, bad, PAGE), EFAULT);
    REFUSED(syscall(SYS_clock_gettime, 0, bad), EFAULT);
    REFUSED(syscall(SYS_clock_nanosleep, 0, 0, bad, 0), EFAULT);
    REFUSED(syscall(SYS_futex, bad, FUTEX_WAIT, 0, 0), EFAULT);
    REFUSED(syscall(SYS_getrandom, bad, 8, 0), EFAULT);
    REFUSED(syscall(SYS_mmap, bad, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), ENOMEM);
    REFUSED(syscall(SYS_mprotect, bad, PAGE, PROT_READ), ENOMEM);
    REFUSED(syscall(SYS_madvise, bad, PAGE, MADV_DONTNEED), ENOMEM);
    REFUSED(syscall(SYS_munmap, bad, PAGE), EINVAL);
    CHECK(syscall(SYS_brk, bad) == (long)sbrk(0));
}

void exercise_pointers(char** arguments) {
    (void)arguments;
    const int fd = open("/victim", O_RDWR | O_CREAT, 0600), directory = open("/", O_RDONLY);
    CHECK(write(fd, "12345678", 8) == 8);
    const uintptr_t bad[] = {0, BOARD_UART, BOARD_RAM, BOARD_PMEM, USER_END, 1UL << 63, -(uintptr_t)PAGE};
    for (size_t index = 0; index < COUNT(bad); ++index)
        pass_bad_pointer(fd, directory, bad[index]);
    void* address;
    CHECK(sys_mmap(directory, 0, PAGE, MAP_READ, &address) == -ERROR_BAD_DESCRIPTOR);
    CHECK(sys_size(STDOUT_FILENO) == -ERROR_BAD_DESCRIPTOR && sys_size(fd) == 8);
}

void exercise_unsupported(char** arguments) {
    (void)arguments;
    REFUSED(pipe((int[2]){0}), ENOSYS);
    REFUSED(socket(AF_UNIX, SOCK_STREAM, 0), ENOSYS);
    REFUSED(symlink("a", "b"), ENOSYS);
    REFUSED(execl("/a", "a", NULL), ENOSYS);
    REFUSED(signal(SIGINT, SIG_IGN), ENOSYS);
    REFUSED(fcntl(STDIN_FILENO, F_SETLK, &(struct flock){0}), ENOSYS);
    REFUSED(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ENOSYS);
    REFUSED(mmap(NULL, PAGE, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0), ENOSYS);
    REFUSED(syscall(POSIX_OWN_CALLS - 1), ENOSYS);
}

/* These would end the program, or put it to sleep. */
static bool is_left_out(long number) {
    return number == SYS_exit || number == SYS_exit_group || number == SYS_clone || number == SYS_kill ||
           number == SYS_tgkill || number == SYS_futex || number == SYS_clock_nanosleep;
}

/* Random calls, with values that are likely to matter. None can reach this program's own variables. */
void exercise_noise(char** arguments) {
    const uintptr_t scratch =
        (uintptr_t)mmap(NULL, 4L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    static const char paths[][8] = {"/", "a", "a/b", "..", "/c"};
    const uint64_t small[] = {0, 0, 1, 2, 3, 4, 5, O_RDWR | O_CREAT, 0x22, 0777, PAGE, AT_FDCWD};
    const uint64_t odd[] = {UINT64_MAX, 1UL << 63, FILE_MOST_BYTES + PAGE, BOARD_RAM, scratch, scratch + PAGE};
    const int null = open("/dev/null", O_RDWR);
    for (int stream = 0; stream < 3; ++stream)
        CHECK(dup2(null, stream) == stream);
    uint64_t state = strtoul(arguments[1], NULL, 10);
    for (uint64_t count = strtoul(arguments[0], NULL, 10); count > 0; --count) {
        uint64_t a[6];
        for (size_t index = 0; index < COUNT(a); ++index) {
            state = hash_word(state);
            a[index] = state >> 61 == 0   ? odd[state % COUNT(odd)]
                       : state >> 62 == 1 ? (uintptr_t)paths[state % COUNT(paths)]
                                          : small[state % COUNT(small)];
        }
        const long number = (long)(state >> 32) % (count % 2 ? SYS_fdatasync + 1 : SYS_getrandom + 2);
        const bool takes_range =
            number == SYS_munmap || number == SYS_mmap || number == SYS_mprotect || number == SYS_madvise;
        if (!is_left_out(number) && !(takes_range && a[0] - USER_IMAGE < USER_IMAGE))
            syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    }
}
