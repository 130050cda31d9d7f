#include "firmware/ssd/buffer/slots.h"

#include <assert.h>
#include <string.h>

enum { LOCK_BITS = 10 };

union tag {
    struct slot_tag fields;
    uint64_t bits;
};

#define TAG_FIELD(name, value) ((uint64_t)(value) << 8 * offsetof(struct slot_tag, name))

static_assert(SSD_TAG_IN_USE == TAG_FIELD(sectors, ALL_SECTORS), "what the hardware saves");

static bool has_lost_data;
static struct slot* table;
static union tag* found_tags;
static uint32_t bucket_mask;

static struct slots* own_slots(void) {
    return &this_shard()->slots;
}

void slots_start(void) {
    while (bucket_mask < config.buffer_slots)
        bucket_mask = 2 * bucket_mask + 1;
    table = dram_reserve(config.buffer_slots * sizeof *table);
    found_tags = dram_reserve(config.buffer_slots * sizeof *found_tags);
}

void slots_start_shard(void) {
    struct slots* slots = own_slots();
    slots->pages = dram_reserve(config.buffer_slots * sizeof *slots->pages);
    slots->buckets = dram_reserve((bucket_mask + 1) * sizeof(struct buffered_page*));
    slots->locks = dram_reserve(sizeof *slots->locks << LOCK_BITS);
}

/* Pages that lie a power of two apart must not meet. */
static uint32_t hash_of(uint32_t page) {
    return page * 0x9e3779b1U;
}

struct mutex* page_lock(uint32_t page) {
    return &own_slots()->locks[hash_of(page) >> (32 - LOCK_BITS)];
}

static struct buffered_page** place_of(uint32_t page) {
    struct buffered_page** place = &own_slots()->buckets[(hash_of(page) >> 12) & bucket_mask];
    while (*place && (*place)->page != page)
        place = &(*place)->next_in_bucket;
    return place;
}

struct buffered_page* page_find(uint32_t page) {
    return *place_of(page);
}

static struct buffered_page* page_find_or_add(uint32_t page) {
    struct buffered_page** place = place_of(page);
    if (!*place) {
        struct slots* slots = own_slots();
        struct buffered_page* entry =
            list_is_empty(&slots->unused_pages) ? &slots->pages[slots->pages_made++] : list_pop(&slots->unused_pages);
        ++slots->pages_in_use;
        *entry = (struct buffered_page){.page = page, .since = read_time()};
        list_append(&slots->by_use, entry);
        *place = entry;
    }
    return *place;
}

sector_mask page_sectors(const struct buffered_page* page) {
    sector_mask sectors = 0;
    for (const struct slot* slot = list_first(&page->slots); slot; slot = list_next(slot))
        sectors |= slot->sectors;
    return sectors;
}

uintptr_t slot_address(const struct slot* slot) {
    return SSD_BUFFER + (uintptr_t)slot->index * SSD_PAGE_SIZE;
}

static void write_tag(const struct slot* slot, uint32_t page_number) {
    write64(SSD_BUFFER_TAGS + (uintptr_t)slot->index * SSD_TAG_SIZE,
            TAG_FIELD(page, page_number) | TAG_FIELD(sectors, slot->sectors) | TAG_FIELD(key_slot, slot->key_slot) |
                TAG_FIELD(stale, slot->stale));
}

void slot_abandon(struct slot* slot) {
    struct slots* slots = own_slots();
    slot->sectors = slot->key_slot = 0;
    slot->lingering = slot->gathered = false;
    list_prepend(slot->stale ? &slots->stale : &slots->clean, slot);
    ++slots->free;
}

struct slot* slot_take(void) {
    struct slots* slots = own_slots();
    struct slot* slot = list_pop(list_is_empty(&slots->stale) ? &slots->clean : &slots->stale);
    --slots->free;
    if (!slot->stale) { /* so that a write which is cut short is scrubbed too */
        slot->stale = true;
        write_tag(slot, 0);
    }
    return slot;
}

void slot_release(struct buffered_page* page, struct slot* slot) {
    list_remove(&page->slots, slot);
    slot_abandon(slot);
    write_tag(slot, 0);
    if (list_is_empty(&page->slots)) {
        struct slots* slots = own_slots();
        *place_of(page->page) = page->next_in_bucket;
        list_remove(&slots->by_use, page);
        list_prepend(&slots->unused_pages, page);
        --slots->pages_in_use;
    }
}

/* Takes sectors away from all of a page's slots but `holder`. */
static void supersede(struct buffered_page* page, const struct slot* holder, sector_mask sectors) {
    for (struct slot *slot = list_first(&page->slots), *next; slot; slot = next) {
        next = list_next(slot);
        if (slot == holder || !(slot->sectors & sectors))
            continue;
        slot->sectors &= ~sectors;
        if (slot->sectors)
            write_tag(slot, page->page);
        else
            slot_release(page, slot);
    }
}

void slot_commit(struct slot* slot, uint32_t page, sector_mask sectors) {
    struct buffered_page* entry = page_find_or_add(page);
    if (!slot->sectors)
        list_append(&entry->slots, slot);
    slot->sectors |= sectors;
    write_tag(slot, page);
    supersede(entry, slot, sectors);
    if (!entry->draining && !entry->overdue && list_next(entry)) {
        struct slots* slots = own_slots();
        list_remove(&slots->by_use, entry);
        list_append(&slots->by_use, entry);
    }
}

void slot_scrub_one(void) {
    struct slots* slots = own_slots();
    struct slot* slot = (struct slot*)slots->stale.last;
    list_remove(&slots->stale, slot);
    --slots->free;
    dma_wipe(slot_address(slot));
    slot->stale = false;
    write_tag(slot, 0);
    slot_abandon(slot);
}

/* The flash has an older version of what the slot held, so it must say that those sectors are damaged before the tag
 * may go. Another slot can hold them too only if one of the two writes was not acknowledged, and then that will do. */
RARE static bool record_loss(struct slot* slot, struct slot_tag tag) {
    has_lost_data = true;
    if (tag.page >= ftl_host_pages())
        return false;
    void* staging = memset(task_page(), 0, SSD_PAGE_SIZE);
    struct page_state state = ftl_read(tag.page, staging);
    state.damaged |= tag.sectors;
    if (!ftl_write(tag.page, staging, state))
        return false;
    slot_abandon(slot);
    write_tag(slot, 0);
    return true;
}

RARE void buffer_wipe(void) {
    for (uint32_t index = 0; index < config.buffer_slots; ++index)
        write_tag(&(struct slot){.index = index, .stale = true}, 0);
}

bool buffer_has_lost_data(void) {
    return has_lost_data;
}

static bool restore(struct slot* slot, union tag stored) {
    const struct slot_tag tag = stored.fields;
    *slot = (struct slot){.index = slot - table, .stale = tag.stale};
    if (tag.sectors && (stored.bits & SSD_TAG_LOST))
        return record_loss(slot, tag);
    if (!slot_tag_is_in_use(tag, ftl_host_pages())) {
        slot_abandon(slot);
        return true;
    }
    struct buffered_page* page = page_find_or_add(tag.page);
    slot->sectors = tag.sectors;
    slot->key_slot = tag.key_slot;
    list_append(&page->slots, slot);
    supersede(page, slot, tag.sectors);
    return true;
}

static uint32_t first_slot_of(uint32_t shard) {
    return (uint64_t)config.buffer_slots * shard / shard_count;
}

static enum nvme_status load_shard(const void* unused) {
    (void)unused;
    struct slots* slots = own_slots();
    *slots = (struct slots){.pages = slots->pages, .buckets = slots->buckets, .locks = slots->locks};
    memset(slots->buckets, 0, (bucket_mask + 1) * sizeof(struct buffered_page*));
    const uint32_t own = this_shard()->index, first = first_slot_of(own), end = first_slot_of(own + 1);
    for (uint32_t index = 0; index < config.buffer_slots; ++index) {
        const union tag tag = found_tags[index];
        if (tag.fields.sectors ? shard_of(tag.fields.page) != own : index < first || index >= end)
            continue;
        ++slots->count;
        if (!restore(&table[index], tag))
            return NVME_ACCESS_DENIED;
    }
    return NVME_SUCCESS;
}

bool slots_load(void) {
    const uint32_t at_once = SSD_PAGE_SIZE / SSD_TAG_SIZE;
    for (uint32_t index = 0; index < config.buffer_slots; index += at_once)
        dma_run(&(struct ssd_dma_job){.source = SSD_BUFFER_TAGS + index * SSD_TAG_SIZE,
                                      .destination = (uintptr_t)&found_tags[index],
                                      .length = least(at_once, config.buffer_slots - index) * SSD_TAG_SIZE});
    return shards_do(load_shard, NULL) == NVME_SUCCESS;
}

bool slots_are_shared_evenly(void) {
    for (uint32_t index = 0; index < shard_count; ++index)
        if (shards[index].slots.count != first_slot_of(index + 1) - first_slot_of(index))
            return false;
    return true;
}

uint32_t buffer_slots_in_use(void) {
    uint32_t used = 0;
    for (const struct shard* shard = shards; shard < shards + shard_count; ++shard)
        used += shard->slots.count - shard->slots.free;
    return used;
}
