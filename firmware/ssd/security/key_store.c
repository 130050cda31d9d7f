#include "firmware/ssd/security/key_store.h"

#include <string.h>

struct security_state security_state;

void key_store_start(void) {
    struct key_store store;
    key_store_read(&store);
    security_state = store.state;
    explicit_bzero(&store, sizeof store);
}

void key_store_save_state(void) {
    struct key_store store;
    key_store_read(&store);
    store.state = security_state;
    key_store_commit(&store);
}

RARE void key_store_read(struct key_store* copy) {
    for (size_t offset = 0; offset < sizeof *copy; offset += sizeof(uint64_t)) {
        const uint64_t word = read64(SSD_KEY_STORE + SSD_KEY_STORE_DATA + offset);
        memcpy((uint8_t*)copy + offset, &word, sizeof word);
    }
}

RARE void key_store_commit(struct key_store* copy) {
    bool differs = false;
    for (size_t offset = 0; offset < sizeof *copy; offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (uint8_t*)copy + offset, sizeof word);
        differs |= word != read64(SSD_KEY_STORE + SSD_KEY_STORE_DATA + offset);
        write64(SSD_KEY_STORE + SSD_KEY_STORE_DATA + offset, word);
    }
    if (differs)
        write64(SSD_KEY_STORE + SSD_KEY_STORE_COMMIT, 1);
    security_state = copy->state;
    explicit_bzero(copy, sizeof *copy);
}

void draw_random(void* bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        const uint64_t word = read64(SSD_KEY_STORE + SSD_KEY_STORE_RANDOM);
        memcpy((uint8_t*)bytes + offset, &word, sizeof word);
    }
}
