#include "firmware/ssd/buffer/drain.h"

#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/buffer/transfer.h"
#include "firmware/ssd/ftl/batch.h"
#include "firmware/ssd/kernel/activity.h"

static struct drains* own_drains(void) {
    return &this_shard()->drains;
}

/* There are two drains for each lane: one being programmed, and one ready to follow it. */
void drain_start_shard(void) {
    *own_drains() = (struct drains){.most = (2 * config.lanes + shard_count - 1) / shard_count,
                                    .above = config.drain_above / shard_count,
                                    .error = NVME_ACCESS_DENIED};
}

static bool is_fenced(const struct drains* drains, uint32_t page) {
    return page >= drains->fence_first && page < drains->fence_end;
}

/* Stages what the flash has of a page that is only partly in the buffer. XTS works by sector, so that stays as it was
 * encrypted. */
STAGE static struct page_state fill_gaps(const struct buffered_page* page, void* staging) {
    const struct page_state state = ftl_read(page->page, staging);
    /* The staging page may still hold plaintext from an earlier use, which must not reach the flash. */
    const sector_mask unused = ~(state.written | page_sectors(page));
    sectors_copy(page->page, unused, (uintptr_t)zero_page, (uintptr_t)staging, SSD_CIPHER_NONE, 0);
    return state;
}

/* Adds a page to a batch: its buffered sectors, encrypted, over what the flash has of the others. */
static enum nvme_status gather(struct buffered_page* page, struct batch* batch) {
    void* staging = batch_room(batch);
    struct page_state state = page_sectors(page) == ALL_SECTORS ? (struct page_state){0} : fill_gaps(page, staging);
    enum nvme_status status = NVME_SUCCESS;
    struct mutex* lock = page_lock(page->page);
    mutex_lock(lock);
    for (struct slot* slot = list_first(&page->slots); slot && status == NVME_SUCCESS; slot = list_next(slot)) {
        status = sectors_copy(page->page, slot->sectors, slot_contents(slot), (uintptr_t)staging,
                              slot_cipher(slot, buffer_policy.buffer_to_flash), slot->key_slot);
        slot->gathered = true;
        state.written = slot_has_data(slot) ? state.written | slot->sectors : state.written & ~slot->sectors;
        state.damaged = slot->key_slot == UNREADABLE ? state.damaged | slot->sectors : state.damaged & ~slot->sectors;
    }
    mutex_unlock(lock);
    batch_add(batch, staging,
              (struct spare){.logical = page->page, .written = state.written, .damaged = state.damaged});
    return status;
}

/* A slot is freed only after its data is on flash. Sectors that were written again meanwhile are in other slots. */
static void finish(struct shard* shard, struct buffered_page* page, bool on_flash) {
    struct mutex* lock = page_lock(page->page);
    mutex_lock(lock);
    list_remove(&shard->drains.pages, page);
    --shard->drains.page_count;
    list_append(&shard->slots.by_use, page);
    page->draining = page->overdue = false;
    for (struct slot *slot = list_first(&page->slots), *next; slot; slot = next) {
        next = list_next(slot);
        if (slot->gathered && on_flash)
            slot_release(page, slot);
        slot->gathered = false;
    }
    if (!list_is_empty(&page->slots))
        page->since = read_time();
    mutex_unlock(lock);
}

STAGE static void drain_task(void* argument) {
    struct buffered_page* const first = *(struct buffered_page**)argument;
    struct shard* shard = this_shard();
    struct batch* batch = batch_take();
    enum nvme_status status = NVME_SUCCESS;
    for (struct buffered_page* page = first; page && status == NVME_SUCCESS; page = page->next_in_drain)
        status = gather(page, batch);
    --shard->drains.gathering;
    drain_review();

    if (!buffer_answers())
        status = NVME_ACCESS_DENIED;
    if (status == NVME_SUCCESS && !ftl_write_batch(batch))
        status = NVME_WRITE_FAULT;
    if (status != NVME_SUCCESS)
        shard->drains.error = status;
    batch_give_back(batch);
    for (struct buffered_page *page = first, *next; page; page = next) {
        next = page->next_in_drain;
        finish(shard, page, status == NVME_SUCCESS);
    }
    --shard->drains.running;
    drain_review();
}

static struct buffered_page* oldest_unfenced(const struct shard* shard) {
    struct buffered_page* page = list_first(&shard->slots.by_use);
    while (page && is_fenced(&shard->drains, page->page))
        page = list_next(page);
    return page;
}

/* Pages that follow one another go side by side, so that one sensing of a NAND page will give them all. */
static struct buffered_page* companion_of(const struct shard* shard, const struct buffered_page* page) {
    struct buffered_page* next = page_find(page->page + 1);
    return next && !next->draining && !is_fenced(&shard->drains, next->page) ? next : oldest_unfenced(shard);
}

/* Starts a drain of that page, and of as many others as fill a batch. */
static void begin(struct shard* shard, struct group* group, struct buffered_page* first) {
    uint32_t room = ftl_batch_size();
    for (struct buffered_page* page = first; page; page = page->next_in_drain) {
        list_remove(&shard->slots.by_use, page);
        list_append(&shard->drains.pages, page);
        ++shard->drains.page_count;
        page->draining = true;
        page->next_in_drain = --room > 0 ? companion_of(shard, page) : NULL;
    }
    ++shard->drains.running;
    ++shard->drains.gathering;
    task_spawn(group, drain_task, &first, sizeof(struct buffered_page*));
}

static bool has_leisure(const struct drains* drains) {
    return drains->at_leisure && activity_is_idle();
}

static bool is_due(const struct shard* shard, const struct buffered_page* page) {
    const struct drains* drains = &shard->drains;
    if (drains->running >= drains->most || !page || drains->error != NVME_SUCCESS)
        return false;
    /* Less than a batch is padded, so it goes for want of room only if nothing else would make that room. */
    if (shard->slots.count - shard->slots.free > drains->above + drains->page_count || drains->wanted > 0)
        if (shard->slots.pages_in_use - drains->page_count >= ftl_batch_size() ||
            drains->wanted > (drains->running > 0 ? 1 : 0))
            return true;
    /* One batch can be read from the buffer while another is encrypted. More would only keep a host waiting. */
    return drains->gathering < 2 && (page->overdue || has_leisure(drains));
}

STAGE static void start_drains(struct shard* shard) {
    for (struct buffered_page* page; is_due(shard, page = oldest_unfenced(shard));)
        begin(shard, NULL, page);
}

void drain_review(void) {
    struct shard* shard = this_shard();
    if (is_due(shard, list_first(&shard->slots.by_use)))
        start_drains(shard);
    wake_all(&shard->drains.changed);
}

enum nvme_status drain_claim(uint32_t count) {
    struct shard* shard = this_shard();
    struct drains* drains = &shard->drains;
    mutex_lock(&drains->claiming);
    while (shard->slots.free < drains->claimed + count && drains->error == NVME_SUCCESS) {
        drains->wanted = count;
        drain_review();
        wait_on(&drains->changed);
    }
    drains->wanted = 0;
    const enum nvme_status status = drains->error;
    drains->claimed += status == NVME_SUCCESS ? count : 0;
    mutex_unlock(&drains->claiming);
    return status;
}

void drain_unclaim(uint32_t count) {
    own_drains()->claimed -= count;
}

/* Waits until a drain of the page may begin. NULL if none is needed or possible any more. */
static struct buffered_page* await_turn(struct drains* drains, uint32_t page) {
    for (struct buffered_page* entry; (entry = page_find(page)) && drains->error == NVME_SUCCESS;) {
        if (!entry->draining && !is_fenced(drains, page) && drains->running < drains->most)
            return entry;
        wait_on(&drains->changed);
    }
    return NULL;
}

STAGE enum nvme_status drain_page(uint32_t page) {
    struct buffered_page* entry = await_turn(own_drains(), page);
    struct group drainer = {0};
    if (entry)
        begin(this_shard(), &drainer, entry);
    group_wait(&drainer, 0);
    return own_drains()->error;
}

/* They are all begun before any is awaited, so that they fill batches and go to several lanes. */
enum nvme_status drain_pages(uint32_t first, uint32_t end) {
    for (uint32_t page = first; page < end; ++page) {
        struct buffered_page* entry = page_find(page);
        if (entry && !entry->draining && (entry = await_turn(own_drains(), page)))
            begin(this_shard(), NULL, entry);
    }
    for (uint32_t page = first; page < end; ++page)
        drain_page(page);
    return own_drains()->error;
}

void drain_fence(uint32_t first, uint32_t end) {
    struct drains* drains = own_drains();
    drains->fence_first = first;
    drains->fence_end = end;
    for (const struct buffered_page* page = list_first(&drains->pages); page;) {
        if (is_fenced(drains, page->page)) {
            wait_on(&drains->changed);
            page = list_first(&drains->pages);
        } else {
            page = list_next(page);
        }
    }
    drain_review();
}

/* A shard is left without slots only if others could not be drained. */
void drain_enable(bool enabled) {
    struct drains* drains = own_drains();
    drains->error = !enabled ? NVME_ACCESS_DENIED : this_shard()->slots.count > 0 ? NVME_SUCCESS : NVME_WRITE_FAULT;
    drain_review();
    while (!enabled && drains->running > 0)
        wait_on(&drains->changed);
}

void drain_while_idle(void) {
    struct drains* drains = own_drains();
    drains->at_leisure = true;
    drain_review();
    while (drains->running > 0 && has_leisure(drains))
        wait_on(&drains->changed);
    drains->at_leisure = false;
}

bool drain_is_possible(void) {
    return own_drains()->error == NVME_SUCCESS;
}
