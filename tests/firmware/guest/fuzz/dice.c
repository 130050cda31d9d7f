#include "tests/firmware/guest/fuzz/dice.h"

#include "firmware/apps/common/random.h"
#include "firmware/runtime/cpu.h"

#include <setjmp.h>

CSR_READER(mtvec)
CSR_READER(mstatus)

static _Thread_local uint64_t own_seed, throws;
static _Thread_local jmp_buf trapped;

void seed_dice(uint64_t seed) {
    own_seed = seed;
}

uint64_t below(uint64_t bound) {
    return multiply_high(random_at(own_seed, throws++), bound);
}

uint32_t number(void) {
    const uint32_t wild = below(1UL << 32);
    return ONE_OF(0, 0, 1, wild % 4, wild % 20, wild % 300, 1U << wild % 32, UINT32_MAX, wild);
}

uint64_t near(uint64_t base) {
    return base + (below(2) ? 0 : below(4096) & -ONE_OF(1, 4, 8, 512));
}

void touch(uintptr_t at) {
    const uint32_t value = number();
    switch (below(7)) {
    case 0:
        write8(at, value);
        break;
    case 1:
        write16(at & -2, value);
        break;
    case 2:
        write64(at & -8, address());
        break;
    case 3:
        write64(at & -8, ONE_OF(value, -(uint64_t)value, (uint64_t)value << 32 | number()));
        break;
    case 4:
        below(2) ? read64(at & -8) : read8(at);
        break;
    default:
        write32(at & -4, value);
    }
}

__attribute__((aligned(4))) static void abandon(void) {
    longjmp(trapped, 1);
}

void survive(void (*step)(void)) {
    const uint64_t handler = read_mtvec(), status = read_mstatus();
    csr_clear(mstatus, MSTATUS_MIE);
    csr_write(mtvec, abandon);
    if (setjmp(trapped) == 0)
        step();
    csr_write(mtvec, handler);
    csr_write(mstatus, status);
}
