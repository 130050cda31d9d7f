#include "firmware/host/kernel/posix/devices.h"

#include "firmware/host/kernel/core/calls.h"
#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/memory/user_copy.h"

#include <string.h>

static void read_zeros(struct space* space, uintptr_t to, uint64_t size) {
    for (uint64_t done = 0, piece; done < size; done += piece) {
        show_progress();
        piece = least(size - done, PAGE_SIZE - (to + done) % PAGE_SIZE);
        zero_bytes(space_reach(space, to + done, PAGE_WRITE), piece);
    }
}

void read_random(struct space* space, uintptr_t to, uint64_t size) {
    for (uint64_t done = 0, word; done < size; done += sizeof word) {
        show_progress();
        random_words(&word, 1);
        copy_to_user(space, to + done, &word, least(size - done, sizeof word));
    }
}

/* Each has a reference of the kernel's, and so is never released. */
static const struct object_kind device_kind;
#define DEVICE(path, read, write)                                                                                      \
    { {.kind = &device_kind, .references = 1}, path, read, write }

struct device console = DEVICE("/dev/tty", NULL, console_print);
static struct device others[] = {
    DEVICE("/dev/null", NULL, NULL),
    DEVICE("/dev/zero", read_zeros, NULL),
    DEVICE("/dev/random", read_random, NULL),
    DEVICE("/dev/urandom", read_random, NULL),
};

struct device* device_at(const char* path) {
    for (size_t index = 0; index < sizeof others / sizeof *others; ++index)
        if (strcmp(path, others[index].path) == 0)
            return &others[index];
    return strcmp(path, console.path) == 0 ? &console : NULL;
}

struct device* device_of(struct object* object) {
    return object->kind == &device_kind ? (struct device*)object : NULL;
}
