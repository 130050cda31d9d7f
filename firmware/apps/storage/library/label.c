#include "firmware/apps/storage/library/label.h"

#include "firmware/apps/storage/library/drive.h"
#include "firmware/runtime/hash.h"

#include <string.h>

struct label {
    uint64_t checksum; /* of the owner's name and the fields */
    uint8_t fields[];
};

static uint64_t checksum(const char* owner, const void* fields, size_t size) {
    return hash_bytes(hash_bytes(0, owner, strlen(owner)), fields, size);
}

static struct label* blank_label(void) {
    return heap_take_filled(PAGE_SIZE, 0, "the label");
}

static void write_durably(struct label* label) {
    drive_write(0, LABEL_PAGES, label);
    drive_flush();
    heap_release(label);
}

bool label_read(const char* owner, void* fields, size_t size) {
    struct label* label = heap_take(PAGE_SIZE, "the label");
    drive_read(0, LABEL_PAGES, label);
    memcpy(fields, label->fields, size);
    const bool sound = label->checksum == checksum(owner, fields, size);
    heap_release(label);
    return sound;
}

void label_write(const char* owner, const void* fields, size_t size) {
    struct label* label = blank_label();
    label->checksum = checksum(owner, fields, size);
    memcpy(label->fields, fields, size);
    drive_flush();
    write_durably(label);
}

void label_erase(void) {
    write_durably(blank_label());
}
