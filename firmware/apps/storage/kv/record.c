#include "firmware/apps/storage/kv/record.h"

#include "firmware/apps/common/random.h"

/* The words are the multiples of one odd number: all differ, and each costs an addition. */
static uint64_t stride_of(uint64_t seed, uint32_t key, uint32_t version) {
    return random_at(seed, (uint64_t)version << 32 | key) | 1;
}

void record_make(struct record* record, uint64_t seed, uint32_t key, uint32_t version) {
    const uint64_t stride = stride_of(seed, key, version);
    record->key = key;
    record->version = version;
    for (uint64_t index = 0; index < VALUE_WORDS; ++index)
        record->value[index] = (index + 1) * stride;
}

void record_copy(struct record* to, const struct record* from) {
    to->key = from->key;
    to->version = from->version;
    for (uint64_t index = 0; index < VALUE_WORDS; ++index)
        to->value[index] = from->value[index];
}

bool record_is_sound(const struct record* record, uint64_t seed, uint32_t key) {
    const uint64_t stride = stride_of(seed, key, record->version);
    for (uint64_t index = 0; index < VALUE_WORDS; ++index)
        if (record->value[index] != (index + 1) * stride)
            return false;
    return record->key == key;
}
