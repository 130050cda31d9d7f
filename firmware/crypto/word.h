/* Words at any address. The cores make misaligned accesses in hardware, but the compiler would go byte by byte. */
#pragma once

#include <stdint.h>

static inline uint64_t load_word(const void* from) {
    uint64_t word;
    __asm__("ld %0, %1" : "=r"(word) : "m"(*(const uint8_t(*)[sizeof word])from));
    return word;
}

static inline void store_word(void* to, uint64_t word) {
    __asm__("sd %1, %0" : "=m"(*(uint8_t(*)[sizeof word])to) : "r"(word));
}
