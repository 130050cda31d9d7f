#include "firmware/apps/pmem/library/undo_log.h"

#include "firmware/apps/pmem/library/layout.h"
#include "firmware/runtime/hash.h"

#include <string.h>

/* Each starts a line. */
struct entry {
    uint64_t checksum; /* never zero */
    struct pool_range range;
    uint64_t words[];
};

static struct entry* entry_at(const struct pool* pool, uint64_t position) {
    return pool_at(pool, LOG_START + position);
}

static uint64_t entry_size(struct pool_range range) {
    return (sizeof(struct entry) + range.size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static bool fits(uint64_t position, struct pool_range range) {
    return range.size < LOG_SIZE && position + entry_size(range) <= LOG_SIZE;
}

static uint64_t checksum(const struct pool* pool, const struct entry* entry) {
    uint64_t sum = hash_word(hash_word(hash_word(header_of(pool)->epoch) ^ entry->range.start) ^ entry->range.size);
    for (uint64_t index = 0; index < entry->range.size / sizeof(uint64_t); ++index)
        sum = hash_word(sum ^ entry->words[index]);
    return sum | 1;
}

void undo_log_erase(struct pool* pool) {
    for (uint64_t position = 0; position < LOG_SIZE; position += CACHE_LINE) {
        struct entry* entry = entry_at(pool, position);
        if (entry->checksum) {
            entry->checksum = 0;
            write_back(pool, LOG_START + position, sizeof entry->checksum);
        }
    }
}

void undo_log_append(struct pool* pool, struct pool_range range) {
    if (!fits(pool->log_used, range))
        pool_fail(pool, "a transaction outgrew the log's %d bytes; change less in each", LOG_SIZE);
    struct entry* entry = entry_at(pool, pool->log_used);
    entry->range = range;
    memcpy(entry->words, pool_at(pool, range.start), range.size);
    entry->checksum = checksum(pool, entry);
    write_back(pool, LOG_START + pool->log_used, entry_size(range));
    order_stores(pool);
    pool->log_used += entry_size(range);
}

void undo_log_retire(struct pool* pool) {
    struct pool_header* header = header_of(pool);
    commit_word(pool, &header->epoch, header->epoch + 1);
    pool->log_used = 0;
}

void undo_log_roll_back(struct pool* pool) {
    const struct entry* entries[TX_MOST_RANGES];
    size_t count = 0;
    for (uint64_t position = 0; position < LOG_SIZE && count < TX_MOST_RANGES;) {
        const struct entry* entry = entry_at(pool, position);
        if (!fits(position, entry->range) || entry->checksum != checksum(pool, entry))
            break;
        entries[count++] = entry;
        position += entry_size(entry->range);
    }
    if (count == 0)
        return;
    /* Backwards, because of two entries that overlap, the earlier has the older contents. */
    while (count > 0) {
        const struct entry* entry = entries[--count];
        memcpy(pool_at(pool, entry->range.start), entry->words, entry->range.size);
        write_back(pool, entry->range.start, entry->range.size);
    }
    undo_log_retire(pool);
}
