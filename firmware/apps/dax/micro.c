/* The micro-benchmarks DAX-1 to DAX-4 of FsEncr's Table II. See docs/dax-programs.md. */
#include "firmware/abi/board.h"
#include "firmware/apps/common/random.h"
#include "firmware/apps/dax/mapped_file.h"
#include "firmware/apps/user/system.h"

#include <stdio.h>

enum { KIB = 1024 };

static struct parameter kibibytes = {"KIBIBYTES", true, 4, 4 << 20, 0};
static struct parameter count = {"COUNT", true, 0, UINT32_MAX, 0};
static struct parameter stores = {"stores", false, 0, 1, 0};
static struct parameter aged = {"aged", false, 0, 1, 0};
static struct parameter seed = {"seed", false, 0, UINT64_MAX, 1};

/* Every benchmark leaves each byte as it was made. */
static uint8_t byte_at(uint64_t offset) {
    return 1 + offset / BOARD_CACHE_LINE % 128;
}

static void create(void) {
    const struct mapped_file file = mapped_file_create(kibibytes.value * KIB, aged.value);
    for (uint64_t offset = 0; offset < file.size; offset += sizeof(uint64_t))
        *(uint64_t*)(file.base + offset) = byte_at(offset) * (UINT64_MAX / 0xff);
    mapped_file_sync(file.base, file.size);
}

static void require_byte(const volatile uint8_t* base, uint64_t offset, uint8_t expected) {
    if (base[offset] != expected)
        benchmark_fail("the byte at %#lx is %u, not %u", offset, base[offset], expected);
}

static void stride(uint64_t step) {
    const struct mapped_file file = mapped_file_open();
    volatile uint8_t* const base = file.base;
    const bool writes = stores.value;
    measure_begin();
    for (uint64_t left = count.value, offset = 0; left > 0; --left) {
        if (writes)
            base[offset] = byte_at(offset);
        else
            require_byte(base, offset, byte_at(offset));
        offset = offset + step < file.size ? offset + step : 0;
    }
    measure_end();
}

/* Each array begins as what belongs in the other's place. */
static void swap(uint64_t size) {
    const struct mapped_file file = mapped_file_open();
    volatile uint8_t* const base = file.base;
    measure_begin();
    for (uint64_t round = 0; round < count.value; ++round) {
        const uint64_t one = multiply_high(random_at(seed.value, 2 * round), file.size / size) * size;
        const uint64_t other = multiply_high(random_at(seed.value, 2 * round + 1), file.size / size) * size;
        for (uint64_t index = 0; index < size; ++index) {
            base[one + index] = byte_at(other + index);
            base[other + index] = byte_at(one + index);
        }
        for (uint64_t index = 0; index < size; ++index) {
            const uint8_t kept = base[one + index];
            base[one + index] = base[other + index];
            base[other + index] = kept;
        }
    }
    measure_end();
}

static void check(void) {
    const struct mapped_file file = mapped_file_open();
    for (uint64_t offset = 0; offset < file.size; ++offset)
        require_byte(file.base, offset, byte_at(offset));
    printf("%lu\n", file.size / KIB);
}

static void dax_1(void) {
    stride(16);
}

static void dax_2(void) {
    stride(128);
}

static void dax_3(void) {
    swap(16);
}

static void dax_4(void) {
    swap(128);
}

int main(int argc, char** argv) {
    static const struct command commands[] = {{"create", create, {&kibibytes, &aged}},
                                              {"dax-1", dax_1, {&count, &stores}},
                                              {"dax-2", dax_2, {&count, &stores}},
                                              {"dax-3", dax_3, {&count, &seed}},
                                              {"dax-4", dax_4, {&count, &seed}},
                                              {"check", check, {NULL}},
                                              {NULL, NULL, {NULL}}};
    return benchmark_main(commands, argc, argv);
}
