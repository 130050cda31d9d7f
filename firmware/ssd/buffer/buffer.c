#include "firmware/ssd/buffer/buffer.h"

#include "firmware/ssd/buffer/drain.h"
#include "firmware/ssd/buffer/transfer.h"

/* The buffer's one port serves in order, so each write that waits at it also delays reads and drains. Two keep it busy.
 */
static struct semaphore fillers = {.available = 2};

static bool encrypts_before_buffer(void) {
    return config.encryption == SSD_ENCRYPT_BEFORE_BUFFER;
}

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

static enum nvme_status commit_if_asked(const struct page_access* access) {
    return access->durable && config.buffer_kind == SSD_BUFFER_VOLATILE ? drain_page(access->page) : NVME_SUCCESS;
}

STAGE enum nvme_status buffer_write(const struct page_access* access) {
    enum nvme_status status = drain_claim(1); /* before the page's lock, which a drain may need */
    if (status != NVME_SUCCESS)
        return status;
    semaphore_take(&fillers, 1);
    struct mutex* lock = page_lock(access->page);
    mutex_lock(lock);
    struct slot* slot = slot_for(access);
    drain_unclaim(1);

    if (access->key_slot != NO_DATA)
        status = sectors_from_host(access, slot_address(slot), cipher_if(encrypts_before_buffer(), SSD_CIPHER_ENCRYPT));
    if (status == NVME_SUCCESS)
        slot_commit(slot, access->page, sectors_of(access));
    else if (!slot->sectors)
        slot_abandon(slot);
    mutex_unlock(lock);
    semaphore_give(&fillers, 1);
    drain_review();

    return status == NVME_SUCCESS ? commit_if_asked(access) : status;
}

/* Plaintext that was written under another key slot must go through the cipher before it is read under this one. */
static bool holds_plaintext_of_another_key(const struct buffered_page* page, const struct page_access* access) {
    for (const struct slot* slot = page ? list_first(&page->slots) : NULL; slot; slot = list_next(slot))
        if ((slot->sectors & sectors_of(access)) && slot->key_slot != access->key_slot && slot->key_slot != NO_DATA)
            return config.encryption == SSD_ENCRYPT_AFTER_BUFFER;
    return false;
}

/* Sends the host what the buffer has, and takes that from `wanted`. */
STAGE static enum nvme_status read_slots(const struct page_access* access, sector_mask* wanted) {
    enum nvme_status status = commit_if_asked(access);
    mutex_lock(page_lock(access->page));
    while (status == NVME_SUCCESS && holds_plaintext_of_another_key(page_find(access->page), access)) {
        mutex_unlock(page_lock(access->page));
        status = drain_page(access->page);
        mutex_lock(page_lock(access->page));
    }
    const struct buffered_page* page = page_find(access->page);
    for (const struct slot* slot = page ? list_first(&page->slots) : NULL; slot && status == NVME_SUCCESS;
         slot = list_next(slot)) {
        status = sectors_to_host(access, slot->sectors & *wanted, slot_contents(slot),
                                 cipher_if(encrypts_before_buffer() && slot->key_slot != NO_DATA, SSD_CIPHER_DECRYPT));
        *wanted &= ~slot->sectors;
    }
    mutex_unlock(page_lock(access->page));
    return status;
}

STAGE enum nvme_status buffer_read(struct page_access* access) {
    sector_mask wanted = sectors_of(access);
    enum nvme_status status = page_find(access->page) ? read_slots(access, &wanted) : NVME_SUCCESS;
    if (status != NVME_SUCCESS || !wanted)
        return status;

    const struct page_state state = ftl_read(access->page, task_page());
    if (state.damaged & wanted) {
        access->first = __builtin_ctz(state.damaged & wanted);
        return NVME_UNRECOVERED_READ_ERROR;
    }
    status = sectors_to_host(access, wanted & state.written, (uintptr_t)task_page(),
                             cipher_if(config.encryption != SSD_ENCRYPT_NEVER, SSD_CIPHER_DECRYPT));
    if (status != NVME_SUCCESS)
        return status;
    return sectors_to_host(access, wanted & ~state.written, (uintptr_t)zero_page, SSD_CIPHER_NONE);
}

static void forget(uint32_t page) {
    mutex_lock(page_lock(page));
    for (struct buffered_page* entry; (entry = page_find(page));)
        slot_release(entry, list_first(&entry->slots));
    mutex_unlock(page_lock(page));
}

/* The flash goes first. The other way round, a cut could uncover an older version than the one discarded. */
RARE enum nvme_status buffer_discard(uint32_t first, uint32_t end) {
    static struct mutex discarding;
    mutex_lock(&discarding);
    drain_fence(first, end);
    const bool trimmed = ftl_trim(first, end);
    for (uint32_t index = 0; trimmed && index < config.buffer_slots; ++index) {
        const struct buffered_page* entry = &slots.pages[index];
        if (!list_is_empty(&entry->slots) && entry->page >= first && entry->page < end)
            forget(entry->page);
    }
    drain_fence(0, 0);
    mutex_unlock(&discarding);
    if (!trimmed)
        return NVME_WRITE_FAULT;
    return buffer_answers() ? NVME_SUCCESS : NVME_ACCESS_DENIED;
}

RARE enum nvme_status buffer_drain_all(void) {
    const enum nvme_status status = drain_claim(config.buffer_slots);
    if (status == NVME_SUCCESS)
        drain_unclaim(config.buffer_slots);
    return status;
}
