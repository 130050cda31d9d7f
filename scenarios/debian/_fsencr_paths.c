/* paths FILE STEPS: takes every path to a file's data at random, and checks each read against a copy in RAM.
 * All that it writes is made of the text PLAINTEXT, between counts. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, LARGEST = 32 * PAGE, LONGEST = 3 * PAGE };

static const char* path;
static int file, step;
static size_t size;
static _Alignas(PAGE) char copy[LARGEST], buffer[LARGEST];

static long must(long result, const char* what) {
    if (result < 0)
        err(1, "step %d: %s", step, what);
    return result;
}

static void compare(const char* found, size_t offset, size_t length, const char* what) {
    if (memcmp(found, copy + offset, length) != 0)
        errx(1, "step %d: wrong data from %s, in %zu bytes at %zu", step, what, length, offset);
}

static char* new_data(size_t offset, size_t length) {
    char text[32];
    const size_t period = (size_t)sprintf(text, "PLAINTEXT%d.", step);
    for (size_t at = 0; at < length; ++at)
        copy[offset + at] = text[at % period];
    return copy + offset;
}

static void grow_to(size_t end) {
    size = end > size ? end : size;
}

static void resize(size_t end) {
    memset(copy + end, 0, LARGEST - end);
    size = end;
}

static size_t within(size_t offset, size_t length) {
    return offset >= size ? 0 : length < size - offset ? length : size - offset;
}

static char* map(int flags) {
    return (char*)must((long)mmap(NULL, LARGEST, PROT_READ | PROT_WRITE, flags, file, 0), "mmap");
}

static void by_write(size_t offset, size_t length) {
    must(pwrite(file, new_data(offset, length), length, (off_t)offset), "write");
    grow_to(offset + length);
}

static void by_read(size_t offset, size_t length) {
    if ((size_t)must(pread(file, buffer, length, (off_t)offset), "read") != within(offset, length))
        errx(1, "step %d: a read of the wrong length", step);
    compare(buffer, offset, within(offset, length), "read");
}

/* The loads come first, so that a hole is mapped as zeros and then replaced. msync protects the pages again. */
static void by_shared_mapping(size_t offset, size_t length) {
    length = within(offset, length);
    char* mapped = map(MAP_SHARED);
    compare(mapped + offset, offset, length, "a shared mapping");
    memset(mapped + offset, '?', length);
    must(msync(mapped, LARGEST, MS_SYNC), "msync");
    memcpy(mapped + offset, new_data(offset, length), length);
    must(mprotect(mapped, LARGEST, PROT_READ), "mprotect");
    compare(mapped + offset, offset, length, "a mapping that was made read-only");
    munmap(mapped, LARGEST);
}

/* Each page is copied on its first store, with or without a load before that. */
static void by_private_mapping(size_t offset, size_t length) {
    length = within(offset, length);
    char* mapped = map(MAP_PRIVATE);
    if (step % 2)
        compare(mapped + offset, offset, length, "a private mapping");
    for (size_t at = offset; at < offset + length; at += PAGE)
        *(volatile char*)(mapped + at) = copy[at];
    compare(mapped + offset, offset, length, "a page that was copied on a write");
    memset(mapped + offset, '!', length);
    munmap(mapped, LARGEST);
}

static void by_child(size_t offset, size_t length) {
    length = within(offset, length);
    char* mapped = map(MAP_SHARED);
    compare(mapped + offset, offset, length, "a mapping before a fork");
    new_data(offset, length);
    if (must(fork(), "fork") == 0) {
        memcpy(mapped + offset, copy + offset, length);
        _exit(0);
    }
    wait(NULL);
    compare(mapped + offset, offset, length, "a mapping that a child wrote");
    munmap(mapped, LARGEST);
}

static void by_direct_io(size_t offset, size_t length) {
    const int direct = (int)must(open(path, O_RDWR | O_DIRECT), "open");
    offset -= offset % PAGE;
    length = PAGE;
    must(pwrite(direct, new_data(offset, length), length, (off_t)offset), "a direct write");
    grow_to(offset + length);
    compare(buffer, 0, (size_t)must(pread(direct, buffer, LARGEST, 0), "a direct read"), "a direct read");
    close(direct);
}

static void by_splice(size_t offset, size_t length) {
    int ends[2];
    must(pipe(ends), "pipe");
    must(write(ends[1], new_data(offset, length), length), "a pipe");
    must(splice(ends[0], NULL, file, &(loff_t){(loff_t)offset}, length, 0), "splice");
    grow_to(offset + length);
    must(sendfile(ends[1], file, &(off_t){(off_t)offset}, length), "sendfile");
    must(read(ends[0], buffer, length), "a pipe");
    compare(buffer, offset, length, "sendfile");
    close(ends[0]);
    close(ends[1]);
}

static void by_ftruncate(size_t offset, size_t length) {
    must(ftruncate(file, (off_t)(offset + length)), "ftruncate");
    resize(offset + length);
}

/* The engine has no key for a closed file, and the tail of the last page has to be zeroed all the same. */
static void by_truncate_while_closed(size_t offset, size_t length) {
    close(file);
    must(truncate(path, (off_t)offset), "truncate");
    resize(offset);
    must(truncate(path, (off_t)(offset + length)), "truncate");
    resize(offset + length);
    file = (int)must(open(path, O_RDWR), "open");
}

static void by_allocating(size_t offset, size_t length) {
    must(fallocate(file, 0, (off_t)offset, (off_t)length), "fallocate");
    grow_to(offset + length);
}

static void by_zeroing(size_t offset, size_t length) {
    const int mode = step % 2 ? FALLOC_FL_PUNCH_HOLE : FALLOC_FL_ZERO_RANGE;
    must(fallocate(file, mode | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)length), "zeroing a range");
    memset(copy + offset, 0, length);
}

int main(int count, char** words) {
    static void (*const ways[])(size_t, size_t) = {
        by_write,     by_write,  by_read,      by_shared_mapping,        by_private_mapping, by_child,
        by_direct_io, by_splice, by_ftruncate, by_truncate_while_closed, by_allocating,      by_zeroing};
    if (count != 3)
        errx(2, "usage: paths FILE STEPS");
    path = words[1];
    file = (int)must(open(path, O_RDWR | O_CREAT | O_TRUNC, 0600), path);
    for (step = 0; step < atoi(words[2]); ++step) {
        const size_t offset = (size_t)random() % (LARGEST - LONGEST), length = 1 + (size_t)random() % LONGEST;
        ways[(size_t)random() % (sizeof ways / sizeof *ways)](offset, length);
        if (step % 8 == 0)
            by_read(0, LARGEST);
    }
    by_write(0, PAGE);
    by_read(0, LARGEST);
    return 0;
}
