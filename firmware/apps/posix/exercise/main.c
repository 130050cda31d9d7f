#include "firmware/apps/posix/exercise/exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct exercise {
    const char* name;
    void (*run)(char** arguments);
} exercises[] = {
#define X(name) {#name, exercise_##name},
    EXERCISES(X)
#undef X
};

void check_at(bool holds, const char* text, const char* file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: %s does not hold; errno is %s\n", file, line, text, strerror(errno));
    exit(1);
}

int main(int argc, char** argv) {
    for (size_t index = 0; argc > 1 && index < sizeof exercises / sizeof *exercises; ++index) {
        if (strcmp(argv[1], exercises[index].name) == 0) {
            exercises[index].run(argv + 2);
            return 0;
        }
    }
    fputs("usage: posix-exercise EXERCISE [ARGUMENT...]\n", stderr);
    return 2;
}
