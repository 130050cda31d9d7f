#include "firmware/ssd/ftl/bitmap.h"

#include "firmware/ssd/kernel/hardware.h"

static uint32_t word_of(uint32_t number) {
    return number / BITMAP_WORD_BITS;
}

static uint64_t bit_of(uint32_t number) {
    return 1UL << number % BITMAP_WORD_BITS;
}

struct bitmap bitmap_reserve(uint32_t size) {
    const uint32_t words = word_of(size) + 1;
    return (struct bitmap){.words = dram_reserve(words * sizeof(uint64_t)),
                           .summary = dram_reserve((word_of(words) + 1) * sizeof(uint64_t)),
                           .size = size};
}

void bitmap_add(struct bitmap* bitmap, uint32_t number) {
    const uint32_t word = word_of(number);
    bitmap->words[word] |= bit_of(number);
    bitmap->summary[word_of(word)] |= bit_of(word);
}

void bitmap_remove(struct bitmap* bitmap, uint32_t number) {
    const uint32_t word = word_of(number);
    bitmap->words[word] &= ~bit_of(number);
    if (bitmap->words[word] == 0)
        bitmap->summary[word_of(word)] &= ~bit_of(word);
}

uint32_t bitmap_next(const struct bitmap* bitmap, uint32_t number) {
    uint32_t word = word_of(number);
    uint64_t members = bitmap->words[word] & -bit_of(number);
    if (members == 0) {
        uint32_t row = word_of(word + 1);
        uint64_t occupied = bitmap->summary[row] & -bit_of(word + 1);
        while (occupied == 0 && row < word_of(word_of(bitmap->size)))
            occupied = bitmap->summary[++row];
        if (occupied == 0)
            return bitmap->size;
        word = row * BITMAP_WORD_BITS + __builtin_ctzl(occupied);
        members = bitmap->words[word];
    }
    return word * BITMAP_WORD_BITS + __builtin_ctzl(members);
}
