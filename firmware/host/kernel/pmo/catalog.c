#include "firmware/host/kernel/pmo/catalog.h"

#include "firmware/host/kernel/files/directory.h"
#include "firmware/host/kernel/files/tree.h"
#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/pmo/attach.h"
#include "firmware/host/kernel/pmo/pages.h"
#include "firmware/host/kernel/pmo/tags.h"
#include "firmware/host/kernel/store/blocks.h"
#include "firmware/runtime/cpu.h"

#include <string.h>

#define ADDRESSES (USER_END - USER_OBJECTS)

/* One that is worked on under the lock, and without its key. */
static struct pmo surveyed;

static uint32_t look_up(const char* name) {
    require(*name && strlen(name) < SYSTEM_NAME_SIZE, ERROR_BAD_NAME);
    return STATE->pmo_directory ? directory_find(STATE->pmo_directory, name) : 0;
}

uint32_t pmo_find(const char* name) {
    const uint32_t number = look_up(name);
    require(number, ERROR_NO_SUCH_OBJECT);
    require(inode_at(number)->kind == INODE_PMO, ERROR_DAMAGED);
    return number;
}

static void make_directory(void) {
    static const struct credentials administrator = {.user = ADMINISTRATOR, .group = ADMINISTRATOR};
    const uint32_t number = inode_create(INODE_DIRECTORY, "", 0, &administrator);
    EDIT(inode_at(number))->parent = ROOT_INODE;
    EDIT(STATE)->pmo_directory = number;
    journal_commit();
}

/* The distance is how far addresses have been given out, counting each time round. */
struct search {
    uint64_t distance, size;
    bool has_moved;
};

static void step_past(uint32_t number, void* under_way) {
    struct search* search = under_way;
    const struct pmo_header* other = (struct pmo_header*)block_at(valid_block(tree_find(inode_at(number), 0)));
    const uint64_t start = USER_OBJECTS + search->distance % ADDRESSES;
    const uint64_t end = other->address + pages_in(least(other->size, PMO_MOST_BYTES)) * PAGE_SIZE;
    if (start < end && other->address < start + search->size) {
        search->distance += end - start;
        search->has_moved = true;
    }
}

/* Next fit, with a page left between objects. Until the addresses have been round once, none can be in use. */
static uint64_t take_address(uint64_t size) {
    struct search search = {STATE->pmo_addresses, (pages_in(size) + 1) * PAGE_SIZE, true};
    while (search.has_moved) {
        require(search.distance - STATE->pmo_addresses <= ADDRESSES, ERROR_NO_ADDRESS);
        if (search.distance % ADDRESSES + search.size > ADDRESSES)
            search.distance += ADDRESSES - search.distance % ADDRESSES;
        search.has_moved = false;
        if (search.distance >= ADDRESSES)
            directory_visit(STATE->pmo_directory, step_past, &search);
    }
    EDIT(STATE)->pmo_addresses = search.distance + search.size;
    journal_commit();
    return USER_OBJECTS + search.distance % ADDRESSES;
}

/* What the blocks held does not show, as a page of version 0 is never read. Those of the metadata must be sound. */
static void claim(void* layout, uint64_t first_page, struct run run) {
    const uint64_t offset = first_page * PAGE_SIZE, end = ((const struct pmo_layout*)layout)->primaries;
    if (volume.cipher == CIPHER_ENGINE)
        blocks_clear(run);
    else if (offset < end)
        require_sound(block_at(run.first), least(end - offset, (uint64_t)run.count * PAGE_SIZE));
}

static void furnish(struct inode* inode, uint64_t size, uint64_t address, const struct pmo_layout* layout) {
    tree_fill(inode, 0, layout->end / PAGE_SIZE, claim, (void*)layout);
    for (uint64_t offset = 0; offset < layout->log; offset += PAGE_SIZE) {
        uint8_t* block = block_at(tree_find(inode, offset / PAGE_SIZE));
        zero_bytes(block, least(layout->log - offset, PAGE_SIZE));
        if (offset == 0)
            *(struct pmo_header*)block = (struct pmo_header){.size = size, .address = address};
        persist_begin(block, least(layout->log - offset, PAGE_SIZE));
    }
    persist_barrier();
}

/* An object that is transformed whole is all ciphertext from the start. */
static void log_first_contents(void* object) {
    struct pmo* pmo = object;
    tags_create(pmo);
    for (uint64_t page = 0; pmo_design.encryption == PMO_WHOLE_OBJECT && page < pmo->layout.pages; ++page)
        page_log_zeros(pmo, page);
}

static void initialise(void* object) {
    struct pmo* pmo = object;
    pmo_unwrap_keys(pmo, pmo->opener, pmo->name);
    tags_transact(pmo, log_first_contents);
}

static void reap_if_unnamed(void* number) {
    if (inode_at((uintptr_t)number)->parent == 0)
        inode_reap((uintptr_t)number);
}

/* It is an orphan until it is whole, so an error or a cut leaves nothing. */
void pmo_create(const struct credentials* who, const char* name, uint64_t size, uint32_t mode) {
    require(!look_up(name), ERROR_EXISTS);
    require(size - 1 < PMO_MOST_BYTES, ERROR_OBJECT_SIZE);
    const struct pmo_layout layout = pmo_layout_for(size);
    require(layout.end / PAGE_SIZE <= blocks_vacant(), ERROR_NO_SPACE);
    if (!STATE->pmo_directory)
        make_directory();
    const uint64_t address = take_address(size);
    const uint32_t number = inode_create(INODE_PMO, name, mode, who);
    EDIT(inode_at(number))->size = layout.end;
    inode_add_orphan(number);
    journal_commit();
    defer(reap_if_unnamed, (void*)(uintptr_t)number);

    furnish(inode_at(number), size, address, &layout);
    struct pmo* pmo = pmo_hold(number);
    pmo->opener = who;
    pmo->name = name;
    pass_on(pmo_work_on(pmo, initialise));
    require(!look_up(name), ERROR_EXISTS);
    inode_remove_orphan(number);
    directory_add(STATE->pmo_directory, number, name);
    journal_commit();
}

/* A cut may have left it in plaintext, which its key does not take with it. So an orphan's is all cleared. */
static void recover(void* inode) {
    pmo_survey(&surveyed, (uintptr_t)inode);
    log_recover(&surveyed);
    if (!surveyed.header->is_in_use || !pmo_design.exposes_plaintext)
        return;
    for (uint64_t page = 0; page < surveyed.layout.pages; ++page)
        page_recover(&surveyed, page, surveyed.inode->parent == 0);
}

/* One that is damaged must not keep the others from being recovered, and can still be destroyed. */
static void try_to_recover(uint32_t number, void* nothing) {
    (void)nothing;
    if (inode_at(number)->kind == INODE_PMO)
        attempt(recover, (void*)(uintptr_t)number);
}

void pmo_destroy(const struct credentials* who, const char* name) {
    const uint32_t number = pmo_find(name);
    inode_require_owner(inode_at(number), who);
    require(!inode_holder(number), ERROR_ATTACHED);
    directory_remove(number);
    inode_make_orphan(number);
    journal_commit();
    try_to_recover(number, NULL);
    inode_discard(number);
}

struct pmo_places pmo_locate(const char* name, uint64_t page) {
    pmo_survey(&surveyed, pmo_find(name));
    require(page < surveyed.layout.pages, ERROR_BEYOND_END);
    return (struct pmo_places){(uintptr_t)pmo_page(&surveyed, PART_PRIMARY, page) - BOARD_PMEM,
                               (uintptr_t)pmo_page(&surveyed, PART_SHADOW, page) - BOARD_PMEM,
                               (uintptr_t)pmo_record(&surveyed, page) - BOARD_PMEM,
                               (uintptr_t)pmo_tag(&surveyed, page) - BOARD_PMEM};
}

void pmo_recover_all(void* nothing) {
    (void)nothing;
    for (uint32_t number = STATE->orphans, steps = 0; number && steps++ < STATE->inodes;
         number = inode_at(number)->next)
        try_to_recover(number, NULL);
    if (STATE->pmo_directory)
        directory_visit(STATE->pmo_directory, try_to_recover, NULL);
}
