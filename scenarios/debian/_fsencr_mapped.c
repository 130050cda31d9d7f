/* mapped ACTION FILE [OTHER]: what a program may do with a file's first page, once it has mapped that. */
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096 };

static long must(long result, const char* what) {
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static char* map(int file, int flags) {
    return (char*)must((long)mmap(NULL, PAGE, PROT_READ | PROT_WRITE, flags, file, 0), "mmap");
}

static void report(const char* call, long result) {
    printf("%s: %s\n", call, result < 0 ? "refused" : "done");
}

/* Calls for which the kernel pins the page. */
static void pin(char* page, const char* other) {
    const int direct = (int)must(open(other, O_RDWR | O_CREAT | O_DIRECT, 0600), other);
    int ends[2];
    must(pipe(ends), "pipe");
    page[0] = 1;
    report("direct write", pwrite(direct, page, PAGE, 0));
    report("vmsplice", vmsplice(ends[1], &(struct iovec){page, PAGE}, 1, 0));
    report("/proc/self/mem", pwrite((int)must(open("/proc/self/mem", O_RDWR), "/proc"), "", 1, (off_t)page));
}

/* The waiter has a mapping of its own, so only the file and the offset can tell that it is the same futex. */
static void wake(int file, char* page) {
    if (must(fork(), "fork") == 0)
        _exit(syscall(SYS_futex, map(file, MAP_SHARED) + 64, FUTEX_WAIT, 0, NULL) != 0);
    long woken = 0;
    for (int tries = 0; tries < 100 && woken == 0; ++tries, usleep(1000))
        woken = must(syscall(SYS_futex, page + 64, FUTEX_WAKE, 1), "futex");
    printf("woke %ld\n", woken);
}

/* With MAP_SYNC, a fence is all that the store needs. The file stays open until the power fails. */
static void persist(int file, const char* text) {
    strcpy(map(file, MAP_SHARED_VALIDATE | MAP_SYNC), text);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (must(fork(), "fork") == 0)
        pause();
}

int main(int count, char** words) {
    if (count < 3)
        errx(2, "usage: mapped pin FILE OTHER | wake FILE | persist FILE TEXT");
    const int file = (int)must(open(words[2], O_RDWR | O_CREAT, 0600), words[2]);
    must(ftruncate(file, PAGE), "ftruncate");
    if (strcmp(words[1], "pin") == 0)
        pin(map(file, MAP_SHARED), words[3]);
    else if (strcmp(words[1], "wake") == 0)
        wake(file, map(file, MAP_SHARED));
    else
        persist(file, words[3]);
    return 0;
}
