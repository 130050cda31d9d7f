#include "firmware/apps/user/exercise/exercise.h"
#include "firmware/runtime/hash.h"

static int open_numbered(uint64_t number, int flags) {
    char path[32];
    snprintf(path, sizeof path, "/many/%lu", number);
    return SUCCEED(sys_open(path, flags, 0640));
}

static void expect_word(int fd, uint64_t offset, uint64_t expected) {
    uint64_t word = 0;
    EXPECT(sys_read(fd, offset, &word, sizeof word), sizeof word);
    EXPECT(word, expected);
}

/* File n holds the hash of n. Those that are open at once, which are spread over them all, get its complement too. */
void many_files(uint64_t count, uint64_t open_at_once) {
    enum { NEXT_LINE = 64 };
    static int fds[SYSTEM_MOST_OPEN];
    EXPECT(0 < open_at_once && open_at_once <= count && open_at_once <= SYSTEM_MOST_OPEN, true);
    SUCCEED(sys_mkdir("/many", 0750));
    for (uint64_t number = 0; number < count; ++number) {
        const int fd = open_numbered(number, BOTH | OPEN_CREATE);
        SUCCEED(sys_write(fd, 0, &(uint64_t){hash_word(number)}, sizeof(uint64_t)));
        SUCCEED(sys_close(fd));
        if (number % 1000 == 999)
            printf("made %lu\n", number + 1);
    }

    const uint64_t stride = count / open_at_once;
    for (uint64_t index = 0; index < open_at_once; ++index)
        fds[index] = open_numbered(index * stride, BOTH);
    for (uint64_t index = 0; index < open_at_once; ++index) {
        expect_word(fds[index], 0, hash_word(index * stride));
        SUCCEED(sys_write(fds[index], NEXT_LINE, &(uint64_t){~hash_word(index * stride)}, sizeof(uint64_t)));
    }
    for (uint64_t index = 0; index < open_at_once; ++index)
        SUCCEED(sys_close(fds[index]));

    for (uint64_t number = 0; number < count; ++number) {
        const int fd = open_numbered(number, OPEN_READ);
        expect_word(fd, 0, hash_word(number));
        if (number % stride == 0 && number / stride < open_at_once)
            expect_word(fd, NEXT_LINE, ~hash_word(number));
        SUCCEED(sys_close(fd));
        if (number % 1000 == 999 || number == count - 1)
            printf("read %lu\n", number + 1);
    }
}
