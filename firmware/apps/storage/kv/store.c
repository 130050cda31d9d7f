#include "firmware/apps/storage/kv/store.h"

#include "firmware/apps/common/random.h"
#include "firmware/apps/storage/library/drive.h"
#include "firmware/apps/storage/library/label.h"
#include "firmware/apps/storage/library/page_cache.h"
#include "firmware/runtime/cpu.h"

/* The index is a table with linear probing, at most half full. */
struct entry {
    uint32_t key; /* zero if it is free */
    uint32_t slot;
};

enum { PAGE_ENTRIES = PAGE_SIZE / sizeof(struct entry), PAGE_RECORDS = PAGE_SIZE / RECORD_SIZE };

static const char owner[] = "kv";
static struct store store;
static uint64_t new_updates;
/* For each key, under its page's lock: one more than the version last read or written, or else zero. */
static uint32_t* last_seen;

static uint64_t index_pages(void) {
    return pages_for(2 * store.records * sizeof(struct entry));
}

static uint64_t index_entries(void) {
    return index_pages() * PAGE_ENTRIES;
}

static uint64_t page_of_slot(uint64_t slot) {
    return LABEL_PAGES + index_pages() + slot / PAGE_RECORDS;
}

static uint64_t total_pages(void) {
    return page_of_slot(store.records - 1) + 1;
}

/* Where a key is looked for at each attempt. */
static uint64_t probe(uint32_t key, uint64_t attempt) {
    return (multiply_high(hash_word(key), index_entries()) + attempt) % index_entries();
}

static void insert(struct entry* index, struct entry entry) {
    uint64_t attempt = 0;
    while (index[probe(entry.key, attempt)].key)
        ++attempt;
    index[probe(entry.key, attempt)] = entry;
}

void store_load(uint64_t records, uint64_t seed) {
    enum { BATCH = DRIVE_BURST_PAGES * PAGE_RECORDS };
    store = (struct store){.seed = seed, .records = records};
    drive_require(total_pages());
    struct record* batch = heap_take_filled(BATCH * sizeof *batch, 0, "the records");
    struct entry* index = heap_take_filled(index_pages() * PAGE_SIZE, 0, "the index");
    label_erase();
    for (uint64_t first = 0; first < records; first += BATCH) {
        const uint64_t count = least(BATCH, records - first);
        for (uint32_t slot = first; slot < first + count; ++slot) {
            record_make(&batch[slot - first], seed, slot + 1, 0);
            insert(index, (struct entry){.key = slot + 1, .slot = slot});
        }
        drive_write(page_of_slot(first), pages_for(count * RECORD_SIZE), batch);
    }
    drive_write(LABEL_PAGES, index_pages(), index);
    label_write(owner, &store, sizeof store);
}

const struct store* store_open(uint64_t cache_pages) {
    if (!label_read(owner, &store, sizeof store))
        fail("the drive holds no store; use 'kv load'");
    cache_open(cache_pages ? cache_pages : most(total_pages() / 4, 1));
    last_seen = heap_take_filled((store.records + 1) * sizeof *last_seen, 0, "the versions");
    return &store;
}

static struct entry entry_at(uint64_t position) {
    struct frame* frame = cache_pin(LABEL_PAGES + position / PAGE_ENTRIES);
    const struct entry entry = ((const struct entry*)frame->bytes)[position % PAGE_ENTRIES];
    cache_unpin(frame);
    return entry;
}

static uint32_t slot_of(uint32_t key) {
    for (uint64_t attempt = 0; attempt < index_entries(); ++attempt) {
        const struct entry entry = entry_at(probe(key, attempt));
        if (!entry.key || entry.slot >= store.records)
            break;
        if (entry.key == key)
            return entry.slot;
    }
    fail("the index has lost key %u", key);
}

struct place {
    struct frame* frame;
    struct record* record;
};

static struct place acquire(uint32_t key) {
    const uint32_t slot = slot_of(key);
    struct frame* frame = cache_pin(page_of_slot(slot));
    lock_acquire(&frame->lock);
    return (struct place){frame, (struct record*)frame->bytes + slot % PAGE_RECORDS};
}

static void release(struct place place) {
    lock_release(&place.frame->lock);
    cache_unpin(place.frame);
}

static void verify(const struct record* record, uint32_t key) {
    if (!record_is_sound(record, store.seed, key))
        fail("the record of key %u is damaged", key);
    if (last_seen[key] && last_seen[key] != record->version + 1)
        fail("key %u has version %u, after version %u", key, record->version, last_seen[key] - 1);
    last_seen[key] = record->version + 1;
}

void store_read(uint32_t key, struct record* copy) {
    const struct place place = acquire(key);
    record_copy(copy, place.record);
    verify(copy, key);
    release(place);
}

void store_update(uint32_t key) {
    const struct place place = acquire(key);
    verify(place.record, key);
    record_make(place.record, store.seed, key, place.record->version + 1);
    ++last_seen[key];
    cache_write_through(place.frame);
    release(place);
    __atomic_fetch_add(&new_updates, 1, __ATOMIC_RELAXED);
}

uint64_t store_commit(void) {
    store.updates += new_updates;
    if (new_updates > 0)
        label_write(owner, &store, sizeof store);
    return new_updates;
}
