#include "firmware/apps/user/exercise/exercise.h"

enum { STRANGER = 2000 };

static volatile uint64_t* shared;
static volatile uint64_t private_word;

static int status_of(void (*work)(void), uint32_t user, uint32_t group) {
    const int child = SUCCEED(sys_fork(user, group));
    if (child == 0) {
        work();
        sys_exit(0);
    }
    int status;
    SUCCEED(sys_wait(child, &status));
    EXPECT(sys_wait(child, &status), -ERROR_INVALID);
    return status;
}

static void as_owner(void) {
    EXPECT(private_word, 1);
    private_word = 2;
    *shared = 42;
    SUCCEED(sys_open("/own", BOTH, 0));
    sys_exit(7);
}

static void as_stranger(void) {
    EXPECT(sys_open("/own", OPEN_READ, 0), -ERROR_DENIED);
    EXPECT(sys_unlink("/own"), -ERROR_DENIED);
    EXPECT(sys_become(ADMINISTRATOR, ADMINISTRATOR), -ERROR_DENIED);
    EXPECT(sys_fork(ORDINARY_USER, ORDINARY_USER), -ERROR_DENIED);
    EXPECT(sys_format(), -ERROR_DENIED);
}

static void as_administrator(void) {
    const int fd = sys_open("/own", OPEN_READ, 0);
    puts(fd < 0 ? sys_error_text(fd) : "opened");
    SUCCEED(sys_become(STRANGER, STRANGER));
    as_stranger();
}

static void crash(void) {
    shared[PAGE_WORDS] = 0;
}

void change_users(uint64_t unused, uint64_t unused_too) {
    (void)unused;
    (void)unused_too;
    shared = map_file("/own", PAGE, MAP_READ | MAP_WRITE);
    private_word = 1;
    EXPECT(status_of(as_owner, ORDINARY_USER, ORDINARY_USER), 7);
    EXPECT(private_word, 1);
    EXPECT(*shared, 42);
    EXPECT(status_of(as_stranger, STRANGER, STRANGER), 0);
    EXPECT(status_of(as_administrator, ADMINISTRATOR, ADMINISTRATOR), 0);
    EXPECT(status_of(crash, ORDINARY_USER, ORDINARY_USER), -ERROR_BAD_ADDRESS);
    if (SUCCEED(sys_fork(ORDINARY_USER, ORDINARY_USER)) == 0)
        for (;;) /* until its parent ends */
            ++private_word;
}

void use_memory(uint64_t mebibytes, uint64_t unused) {
    static volatile uint64_t words[256][(1 << 20) / sizeof(uint64_t)];
    (void)unused;
    for (uint64_t row = 0; row < mebibytes; ++row) {
        for (uint64_t at = 0; at < sizeof *words / sizeof **words; at += PAGE_WORDS) {
            EXPECT(words[row][at], 0);
            words[row][at] = 1;
        }
    }
}
