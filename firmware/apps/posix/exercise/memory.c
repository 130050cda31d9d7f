#include "firmware/apps/posix/exercise/exercise.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BOTH = PROT_READ | PROT_WRITE, PRIVATE_ZEROS = MAP_PRIVATE | MAP_ANONYMOUS };

static void churn(size_t thread) {
    enum { BLOCKS = 32 };
    unsigned char* blocks[BLOCKS] = {0};
    size_t sizes[BLOCKS] = {0};
    unsigned seed = thread;
    for (int step = 0; step < 300; ++step) {
        const size_t index = rand_r(&seed) % BLOCKS, size = 1 + rand_r(&seed) % (step % 100 ? 3000 : 200000);
        const unsigned char mark = thread * BLOCKS + index;
        blocks[index] = realloc(blocks[index], size);
        CHECK(blocks[index] != NULL);
        for (size_t at = 0; at < sizes[index] && at < size; at += 61)
            CHECK(blocks[index][at] == mark);
        memset(blocks[index], mark, sizes[index] = size);
    }
    for (size_t index = 0; index < BLOCKS; ++index)
        free(blocks[index]);
}

void exercise_heap(char** arguments) {
    (void)arguments;
    volatile char* start = sbrk(2L * PAGE);
    start[2 * PAGE - 1] = 1;
    CHECK(sbrk(-2L * PAGE) == start + 2L * PAGE && sbrk(2L * PAGE) == start && start[2 * PAGE - 1] == 0);
    REFUSED(sbrk(1L << 31), ENOMEM);
    void* aligned = aligned_alloc(MEBIBYTE, MEBIBYTE);
    CHECK(malloc_usable_size(aligned) >= MEBIBYTE && (uintptr_t)aligned % MEBIBYTE == 0);
    free(aligned);
    in_threads(4, churn);
}

/* Returns how many blocks there was room for. */
static size_t take_all_memory(void) {
    enum { BLOCK_SIZE = 100 << 10 };
    size_t count = 0;
    void* latest = NULL;
    for (char* block; (block = malloc(BLOCK_SIZE)); latest = block, ++count) {
        for (size_t at = 0; at < BLOCK_SIZE; at += PAGE)
            ((volatile char*)block)[at] = 1;
        *(void**)block = latest;
    }
    CHECK(errno == ENOMEM);
    for (void* earlier; latest; latest = earlier) {
        earlier = *(void**)latest;
        free(latest);
    }
    return count;
}

void exercise_exhaustion(char** arguments) {
    (void)arguments;
    const size_t first = take_all_memory();
    CHECK(first > 20 && take_all_memory() >= first - 2);
    int last = 0;
    for (int fd; (fd = dup(STDIN_FILENO)) >= 0;)
        last = fd;
    CHECK(errno == EMFILE && last == sysconf(_SC_OPEN_MAX) - 1);
    REFUSED(open("/dev/null", O_RDONLY), EMFILE);
}

static void load(void* byte) {
    (void)*(volatile char*)byte;
}

static void store(void* byte) {
    *(volatile char*)byte = 'x';
}

static void map_zeros(void) {
    char* pages = mmap(NULL, 3L * PAGE, BOTH, PRIVATE_ZEROS, -1, 0);
    char *middle = pages + PAGE, *last = middle + PAGE;
    *pages = *middle = *last = 1;
    CHECK(mprotect(middle, PAGE, PROT_NONE) == 0 && signal_from(load, middle) == SIGSEGV);
    REFUSED(write(STDOUT_FILENO, middle, 1), EFAULT);
    CHECK(mprotect(middle, PAGE, PROT_READ) == 0 && *middle == 1 && signal_from(store, middle) == SIGSEGV);
    CHECK(mprotect(middle, PAGE, BOTH) == 0 && ++*middle == 2);
    CHECK(madvise(middle, PAGE, MADV_DONTNEED) == 0 && *pages == 1 && *middle == 0 && *last == 1);
    REFUSED(mmap(last, PAGE, BOTH, PRIVATE_ZEROS | MAP_FIXED_NOREPLACE, -1, 0), EEXIST);
    CHECK(mmap(last, PAGE, BOTH, PRIVATE_ZEROS | MAP_FIXED, -1, 0) == last && *last == 0);
    CHECK(munmap(middle, PAGE) == 0 && signal_from(load, middle) == SIGSEGV && *pages == 1);
    REFUSED(mprotect(pages, 3L * PAGE, PROT_READ), ENOMEM);
    REFUSED(msync(middle, PAGE, MS_SYNC), ENOMEM);
    CHECK(++*pages == 2);
}

/* It leaves "Shared" in /mapped. */
static void map_file(void) {
    const int fd = open("/mapped", O_RDWR | O_CREAT, 0600), read_only = open("/mapped", O_RDONLY);
    CHECK(write(fd, "shared", 6) == 6);
    char* shared = mmap(NULL, 2L * PAGE, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
    char* copy = mmap(NULL, PAGE, BOTH, MAP_PRIVATE, read_only, 0);
    char* view = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
    CHECK(close(fd) == 0 && strcmp(copy, "shared") == 0 && strcmp(view, "shared") == 0);
    CHECK(signal_from(store, shared) == SIGSEGV && signal_from(load, shared + PAGE) == SIGBUS);
    copy[1] = 'p';
    CHECK(mprotect(shared, PAGE, BOTH) == 0);
    *shared = 'S';
    CHECK(msync(shared, 1, MS_SYNC) == 0 && strcmp(copy, "spared") == 0);
    REFUSED(mmap(NULL, PAGE, BOTH, MAP_SHARED, read_only, 0), EACCES);
    REFUSED(mprotect(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, read_only, 0), PAGE, BOTH), EACCES);
    REFUSED(mprotect(view, PAGE, BOTH), EACCES);
    REFUSED(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, STDIN_FILENO, 0), ENODEV);
}

void exercise_mappings(char** arguments) {
    (void)arguments;
    map_zeros();
    map_file();
}
