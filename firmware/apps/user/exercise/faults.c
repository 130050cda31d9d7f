#include "firmware/abi/board.h"
#include "firmware/apps/user/call.h"
#include "firmware/apps/user/exercise/exercise.h"
#include "firmware/runtime/hash.h"

#include <string.h>

/* It first stores a word through a mapping, which the kernel is to close for it. */
void make_fault(const char* kind) {
    static struct mutex mutex;
    const int fd = SUCCEED(sys_open("/faulty", BOTH | OPEN_CREATE, 0600));
    volatile uint64_t* word = map_file("/faulty", PAGE, MAP_READ | MAP_WRITE);
    word[PAGE_WORDS - 1] = 42;
    if (strcmp(kind, "load") == 0) {
        (void)*word;
        sys_exit(0);
    } else if (strcmp(kind, "unmapped") == 0) {
        *(volatile uint64_t*)(USER_IMAGE_END - PAGE) = 0;
    } else if (strcmp(kind, "kernel") == 0) {
        (void)*(volatile uint64_t*)BOARD_PMEM;
    } else if (strcmp(kind, "read-only") == 0) {
        *(volatile uint64_t*)map_file("/faulty", PAGE, MAP_READ) = 0;
    } else if (strcmp(kind, "execute") == 0) {
        ((void (*)(void))word)();
    } else if (strcmp(kind, "stack") == 0) {
        for (volatile uint8_t* below = __builtin_frame_address(0);;)
            *(below -= SYSTEM_STACK_SIZE / 4) = 0;
    } else if (strcmp(kind, "truncated") == 0) {
        volatile uint64_t* longer = map_file("/faulty", 2UL * PAGE, MAP_READ | MAP_WRITE);
        longer[PAGE_WORDS] = 1;
        SUCCEED(sys_truncate(fd, PAGE));
        longer[PAGE_WORDS] = 2;
    } else if (strcmp(kind, "privileged") == 0) {
        __asm__ volatile("csrw satp, zero");
    } else if (strcmp(kind, "deadlock") == 0) {
        mutex_lock(&mutex);
        mutex_lock(&mutex);
    }
}

static void pass_bad_pointer(int fd, void* bad) {
    EXPECT(sys_open(bad, OPEN_READ, 0), -ERROR_BAD_ADDRESS);
    EXPECT(sys_passphrase(bad), -ERROR_BAD_ADDRESS);
    EXPECT(sys_read(fd, 0, bad, 8), -ERROR_BAD_ADDRESS);
    EXPECT(sys_write(fd, PAGE, bad, 8), -ERROR_BAD_ADDRESS);
    EXPECT(sys_size(fd), 8);
    EXPECT(sys_stat("/", bad), -ERROR_BAD_ADDRESS);
    EXPECT(sys_list("/", bad, 100), -ERROR_BAD_ADDRESS);
    EXPECT(sys_rename("/victim", bad), -ERROR_BAD_ADDRESS);
    EXPECT(sys_msync(bad, 8), -ERROR_BAD_ADDRESS);
}

/* Calls on memory and files, with values that are likely to matter. None can reach this program's own variables. */
static void call_at_random(uint64_t count, uint64_t state) {
    void* scratch;
    SUCCEED(sys_mmap(-1, 0, 4UL * PAGE, MAP_READ | MAP_WRITE, &scratch));
    const uint64_t small[] = {0, 1, 2, 3, 7, 100, PAGE, 3 * PAGE + 1, 0777};
    const uint64_t odd[] = {UINT64_MAX,         1UL << 63,       FILE_MOST_BYTES,  BOARD_RAM,
                            (uintptr_t)scratch, (uintptr_t) "/", (uintptr_t) "/a", (uintptr_t) "/a/b",
                            (uintptr_t) "/cde", -(uint64_t)PAGE};
    while (count-- > 0) {
        uint64_t a[4];
        for (uint32_t index = 0; index < 4; ++index) {
            state = hash_word(state);
            a[index] = state >> 62 > (index > 0) * 2UL ? odd[state % (sizeof odd / sizeof *odd)]
                                                       : small[state % (sizeof small / sizeof *small)];
        }
        const enum system_call number = CALL_MMAP + (state >> 32) % (CALL_COUNT + 1 - CALL_MMAP);
        if (number != CALL_PASSPHRASE)
            system_call(number, a[0], a[1], a[2], a[3]);
    }
}

void pass_bad_arguments(uint64_t random_calls, uint64_t seed) {
    const int fd = SUCCEED(sys_open("/victim", BOTH | OPEN_CREATE, 0600));
    SUCCEED(sys_write(fd, 0, "12345678", 8));
    const uintptr_t bad[] = {0, BOARD_UART, BOARD_RAM, BOARD_PMEM, USER_END - 4, 1UL << 63, UINT64_MAX - 3};
    for (size_t index = 0; index < sizeof bad / sizeof *bad; ++index)
        pass_bad_pointer(fd, (void*)bad[index]);
    EXPECT(sys_read(fd, 0, (void*)"constant", 8), -ERROR_BAD_ADDRESS);

    void* address;
    const int read_only = SUCCEED(sys_open("/victim", OPEN_READ, 0));
    EXPECT(sys_mmap(read_only, 0, PAGE, MAP_READ | MAP_WRITE, &address), -ERROR_BAD_DESCRIPTOR);
    EXPECT(sys_truncate(read_only, 0), -ERROR_BAD_DESCRIPTOR);
    EXPECT(sys_mmap(fd, 1, PAGE, MAP_READ, &address), -ERROR_INVALID);
    EXPECT(sys_mmap(-1, 0, UINT64_MAX, MAP_READ, &address), -ERROR_NO_MEMORY);
    EXPECT(sys_close(-1), -ERROR_BAD_DESCRIPTOR);
    EXPECT(sys_write(fd, UINT64_MAX, "x", 1), -ERROR_TOO_LARGE);
    EXPECT(thread_join(5), -ERROR_INVALID);
    EXPECT(CALL(SERVE), -ERROR_DENIED);
    call_at_random(random_calls, seed);
}
