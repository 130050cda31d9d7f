/* The core's own registers and instructions, and access to devices. */
#pragma once

#include <stdint.h>

enum { MSTATUS_MIE = 1 << 3, MIP_SOFTWARE = 1 << 3, MIP_TIMER = 1 << 7, MIP_EXTERNAL = 1 << 11 };

#define CSR_READER(name)                                                                                               \
    static inline uint64_t read_##name(void) {                                                                         \
        uint64_t value;                                                                                                \
        __asm__ volatile("csrr %0, " #name : "=r"(value));                                                             \
        return value;                                                                                                  \
    }
CSR_READER(mhartid)
CSR_READER(mcause)
CSR_READER(mtval)
CSR_READER(mip)
CSR_READER(minstret)
CSR_READER(time)

#define csr_write(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"((uint64_t)(value)) : "memory")
#define csr_set(name, bits) __asm__ volatile("csrs " #name ", %0" : : "r"((uint64_t)(bits)) : "memory")
#define csr_clear(name, bits) __asm__ volatile("csrc " #name ", %0" : : "r"((uint64_t)(bits)) : "memory")

static inline void wait_for_interrupt(void) {
    __asm__ volatile("wfi" ::: "memory");
}

/* A device that is told of something in memory must see it, and memory is read only after a device said so. */
#define MMIO_ACCESSORS(bits)                                                                                           \
    static inline uint##bits##_t read##bits(uintptr_t address) {                                                       \
        const uint##bits##_t value = *(volatile uint##bits##_t*)address;                                               \
        __asm__ volatile("fence i, r" ::: "memory");                                                                   \
        return value;                                                                                                  \
    }                                                                                                                  \
    static inline void write##bits(uintptr_t address, uint##bits##_t value) {                                          \
        __asm__ volatile("fence w, o" ::: "memory");                                                                   \
        *(volatile uint##bits##_t*)address = value;                                                                    \
    }
MMIO_ACCESSORS(8)
MMIO_ACCESSORS(16)
MMIO_ACCESSORS(32)
MMIO_ACCESSORS(64)

static inline uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Every hart comes here from reset, on a stack of its own. The arguments are a0, a1 and a2. */
void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage);
