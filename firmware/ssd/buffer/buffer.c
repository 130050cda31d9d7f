#include "firmware/ssd/buffer/buffer.h"

#include "firmware/ssd/buffer/background.h"
#include "firmware/ssd/buffer/drain.h"
#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/buffer/transfer.h"

/* One of the page's own slots if it has room for these sectors, or else a free one. */
static struct slot* slot_for(const struct page_access* access) {
    const struct buffered_page* page = page_find(access->page);
    for (struct slot* slot = page ? list_first(&page->slots) : NULL; slot; slot = list_next(slot))
        if (!(slot->sectors & sectors_of(access)) && !slot->gathered && slot->key_slot == access->key_slot)
            return slot;
    struct slot* slot = slot_take();
    slot->key_slot = access->key_slot;
    return slot;
}

static bool host_requires_flash(const struct page_access* access) {
    return access->durable && has_volatile_buffer();
}

static bool policy_writes_through(const struct page_access* access) {
    return buffer_policy.writes_through && buffer_policy.writes_through(access);
}

static enum nvme_status write_page(const struct page_access* access) {
    enum nvme_status status = drain_claim(1); /* before the page's lock, which a drain may need */
    if (status != NVME_SUCCESS)
        return status;
    struct semaphore* writers = &this_shard()->writers;
    semaphore_take(writers, 1);
    struct mutex* lock = page_lock(access->page);
    mutex_lock(lock);
    struct slot* slot = slot_for(access);
    drain_unclaim(1);

    if (slot_has_data(slot))
        status = sectors_from_host(access, slot_address(slot), buffer_policy.host_to_buffer);
    if (status == NVME_SUCCESS)
        slot_commit(slot, access->page, sectors_of(access));
    else if (!slot->sectors)
        slot_abandon(slot);
    mutex_unlock(lock);
    semaphore_give(writers, 1);
    drain_review();
    background_wake();

    if (status == NVME_SUCCESS && (host_requires_flash(access) || policy_writes_through(access)))
        return drain_page(access->page);
    return status;
}

STAGE enum nvme_status buffer_write(const struct page_access* access) {
    const uint32_t home = buffer_visit(access->page);
    const enum nvme_status status = write_page(access);
    task_move(home);
    return status;
}

static bool policy_drains_before_read(const struct page_access* access) {
    const struct buffered_page* page = buffer_policy.drains_before_read ? page_find(access->page) : NULL;
    for (const struct slot* slot = page ? list_first(&page->slots) : NULL; slot; slot = list_next(slot))
        if ((slot->sectors & sectors_of(access)) && buffer_policy.drains_before_read(slot, access))
            return true;
    return false;
}

/* Sends the host what the buffer has, and takes that from `wanted`. It also says which of that is `unreadable`. */
STAGE static enum nvme_status read_slots(const struct page_access* access, sector_mask* wanted,
                                         sector_mask* unreadable) {
    enum nvme_status status = host_requires_flash(access) ? drain_page(access->page) : NVME_SUCCESS;
    mutex_lock(page_lock(access->page));
    while (status == NVME_SUCCESS && policy_drains_before_read(access)) {
        mutex_unlock(page_lock(access->page));
        status = drain_page(access->page);
        mutex_lock(page_lock(access->page));
    }
    const struct buffered_page* page = page_find(access->page);
    for (const struct slot* slot = page ? list_first(&page->slots) : NULL; slot && status == NVME_SUCCESS;
         slot = list_next(slot)) {
        status = sectors_to_host(access, slot->sectors & *wanted, slot_contents(slot),
                                 slot_cipher(slot, buffer_policy.buffer_to_host));
        *unreadable |= slot->key_slot == UNREADABLE ? slot->sectors & *wanted : 0;
        *wanted &= ~slot->sectors;
    }
    mutex_unlock(page_lock(access->page));
    return status;
}

static enum nvme_status read_page(struct page_access* access) {
    sector_mask wanted = sectors_of(access), unreadable = 0;
    enum nvme_status status = page_find(access->page) ? read_slots(access, &wanted, &unreadable) : NVME_SUCCESS;
    if (status != NVME_SUCCESS)
        return status;

    const struct page_state state = wanted ? ftl_read(access->page, task_page()) : (struct page_state){0};
    unreadable |= state.damaged & wanted;
    if (unreadable) {
        access->first = __builtin_ctz(unreadable);
        return NVME_UNRECOVERED_READ_ERROR;
    }
    status = sectors_to_host(access, wanted & state.written, (uintptr_t)task_page(), buffer_policy.flash_to_host);
    if (status != NVME_SUCCESS)
        return status;
    return sectors_to_host(access, wanted & ~state.written, (uintptr_t)zero_page, SSD_CIPHER_NONE);
}

STAGE enum nvme_status buffer_read(struct page_access* access) {
    const uint32_t home = buffer_visit(access->page);
    const enum nvme_status status = read_page(access);
    task_move(home);
    return status;
}

void buffer_forget_copy(void* page) {
    if (buffer_policy_encryption() != SSD_ENCRYPT_NEVER)
        dma_wipe((uintptr_t)page);
}

struct page_range {
    uint32_t first, end;
};

static enum nvme_status drain_in_shard(const void* argument) {
    const struct page_range* range = argument;
    return drain_pages(range->first, range->end);
}

enum nvme_status buffer_drain(uint32_t first, uint32_t end) {
    return shards_do(drain_in_shard, &(struct page_range){first, end});
}

struct discard {
    uint32_t first, end;
    bool is_trimmed;
};

static enum nvme_status fence_shard(const void* argument) {
    const struct discard* discard = argument;
    drain_fence(discard->first, discard->end);
    return NVME_SUCCESS;
}

static void forget(uint32_t page) {
    mutex_lock(page_lock(page));
    for (struct buffered_page* entry; (entry = page_find(page));)
        slot_release(entry, list_first(&entry->slots));
    mutex_unlock(page_lock(page));
}

static enum nvme_status forget_in_shard(const void* argument) {
    const struct discard* discard = argument;
    const struct slots* slots = &this_shard()->slots;
    for (uint32_t index = 0; discard->is_trimmed && index < slots->pages_made; ++index) {
        const struct buffered_page* entry = &slots->pages[index];
        if (!list_is_empty(&entry->slots) && entry->page >= discard->first && entry->page < discard->end)
            forget(entry->page);
    }
    drain_fence(0, 0);
    return NVME_SUCCESS;
}

/* The flash goes first. The other way round, a cut could uncover an older version than the one discarded. */
RARE enum nvme_status buffer_discard(uint32_t first, uint32_t end) {
    static struct mutex discarding;
    mutex_lock(&discarding);
    struct discard discard = {first, end, false};
    shards_do(fence_shard, &discard);
    discard.is_trimmed = ftl_trim(first, end);
    shards_do(forget_in_shard, &discard);
    mutex_unlock(&discarding);
    if (!discard.is_trimmed)
        return NVME_WRITE_FAULT;
    return buffer_answers() ? NVME_SUCCESS : NVME_ACCESS_DENIED;
}
