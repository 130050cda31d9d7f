/* The checks behind scenarios/posix. Each is a command of the program, which ends with status 1 at the first thing that
 * is not as POSIX has it. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PAGE = 4096, MEBIBYTE = 1 << 20 };

void check_at(bool holds, const char* text, const char* file, int line);
#define CHECK(...) check_at(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
/* Of a call that returns -1 and sets errno. */
#define REFUSED(call, error) CHECK((errno = 0, (long)(call) == -1 && errno == (error)))

/* Runs `work` on that many threads at once, each with its index, and joins them. */
void in_threads(size_t count, void (*work)(size_t index));
/* Runs it in a child, and returns the signal that ended that, or 0. */
int signal_from(void (*work)(void*), void* argument);

/* Each takes the arguments that follow its name. */
/* clang-format off */
#define EXERCISES(X)                                                                                                   \
    X(streams) X(descriptors) X(directories) X(heap) X(exhaustion) X(mappings) X(formats) X(registers) X(clocks)       \
    X(doze) X(threads) X(waits) X(crowd) X(children) X(environment) X(ending) X(dax) X(object) X(language)             \
    X(filesystem) X(uncaught) X(pointers) X(unsupported) X(noise)
/* clang-format on */
#define X(name) void exercise_##name(char** arguments);
EXERCISES(X)
#undef X

#ifdef __cplusplus
}
#endif
