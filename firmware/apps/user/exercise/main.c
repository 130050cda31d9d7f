#include "firmware/apps/common/number.h"
#include "firmware/apps/user/exercise/exercise.h"

#include <string.h>

static const struct exercise {
    const char* name;
    const char* arguments;
    void (*run)(uint64_t, uint64_t);
} exercises[] = {
    {"files", "COUNT OPEN_AT_ONCE", many_files},
    {"share", "THREADS PAGES", share_a_file},
    {"unmap", "THREADS", unmap_under_threads},
    {"users", "", change_users},
    {"measure", "PAGES THREADS", measure_pages},
    {"memory", "MEBIBYTES", use_memory},
    {"arguments", "RANDOM_CALLS SEED", pass_bad_arguments},
};
enum { EXERCISES = sizeof exercises / sizeof *exercises };

void expect(int64_t result, int64_t expected, const char* what) {
    if (result == expected)
        return;
    printf("%s is %ld (%s), not %ld\n", what, result, result < 0 ? sys_error_text(result) : "no error", expected);
    sys_exit(1);
}

int64_t succeed(int64_t result, const char* what) {
    expect(result, result < 0 ? 0 : result, what);
    return result;
}

uint64_t* map_file(const char* path, uint64_t size, int protection) {
    void* base;
    const int fd = SUCCEED(sys_open(path, BOTH | OPEN_CREATE, 0600));
    if ((uint64_t)sys_size(fd) < size)
        SUCCEED(sys_truncate(fd, size));
    SUCCEED(sys_mmap(fd, 0, size, protection, &base));
    SUCCEED(sys_close(fd));
    return base;
}

int main(int argc, char** argv) {
    SUCCEED(sys_passphrase(PASSPHRASE));
    if (argc == 3 && strcmp(argv[1], "fault") == 0)
        make_fault(argv[2]);
    uint64_t numbers[2] = {0};
    bool is_valid = 2 <= argc && argc <= 4;
    for (int index = 2; is_valid && index < argc; ++index)
        is_valid = parse_number(argv[index], 0, UINT32_MAX, &numbers[index - 2]);
    for (const struct exercise* exercise = exercises; is_valid && exercise < exercises + EXERCISES; ++exercise) {
        if (strcmp(argv[1], exercise->name) == 0) {
            exercise->run(numbers[0], numbers[1]);
            return 0;
        }
    }
    puts("usage: exercise fault KIND");
    for (const struct exercise* exercise = exercises; exercise < exercises + EXERCISES; ++exercise)
        printf("       exercise %s %s\n", exercise->name, exercise->arguments);
    return 2;
}
