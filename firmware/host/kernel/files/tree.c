#include "firmware/host/kernel/files/tree.h"

#include "firmware/host/kernel/core/hart.h"
#include "firmware/host/kernel/store/blocks.h"
#include "firmware/runtime/cpu.h"
#include "firmware/runtime/persist.h"

enum { BITS = 10 };
_Static_assert(TREE_FANOUT == 1 << BITS, "a digit selects a slot");

static uint32_t height_of(const struct inode* inode) {
    require(inode->height <= TREE_MOST_HEIGHT, ERROR_DAMAGED);
    return inode->height;
}

static uint32_t* slot_in(uint32_t block, uint64_t page, uint32_t height) {
    return (uint32_t*)block_at(valid_block(block)) + (page >> BITS * (height - 1)) % TREE_FANOUT;
}

uint32_t tree_find(struct inode* inode, uint64_t page) {
    uint32_t block = page >> BITS * height_of(inode) ? 0 : inode->root;
    for (uint32_t height = inode->height; block && height > 0; --height)
        block = *slot_in(block, page, height);
    return block ? valid_block(block) : 0;
}

struct walk {
    uint64_t first;
    bool (*visit)(const struct slots*, void*);
    void* argument;
};

static bool walk_over(const struct walk* walk, struct slots at) {
    const uint64_t span = 1UL << BITS * at.height;
    const uint64_t skipped = least((most(walk->first, at.page) - at.page) >> BITS * at.height, at.room);
    at = (struct slots){at.first + skipped, at.room - skipped, at.height, at.page + skipped * span};
    for (; at.room > 0 && at.page < FILE_MOST_BYTES / PAGE_SIZE; ++at.first, --at.room, at.page += span) {
        if (!*at.first)
            continue;
        uint32_t* below = (uint32_t*)block_at(valid_block(*at.first));
        if (at.height > 0 && !walk_over(walk, (struct slots){below, TREE_FANOUT, at.height - 1, at.page}))
            return false;
        if (!walk->visit(&at, walk->argument))
            return false;
    }
    return true;
}

void tree_visit(struct inode* inode, uint64_t first, bool (*visit)(const struct slots*, void*), void* argument) {
    walk_over(&(struct walk){first, visit, argument}, (struct slots){&inode->root, 1, height_of(inode), 0});
}

static struct run run_at(const struct slots* slots) {
    struct run run = {*slots->first, 1};
    const uint32_t longest = slots->height > 0 ? 1 : least(slots->room, blocks_left_in_group(run.first));
    while (run.count < longest && slots->first[run.count] == run.first + run.count)
        valid_block(run.first + run.count++);
    return run;
}

static bool stop_at_page(const struct slots* slots, void* found) {
    if (slots->height == 0)
        *(struct slots*)found = *slots;
    return slots->height > 0;
}

struct run tree_next(struct inode* inode, uint64_t* page) {
    struct slots found = {0};
    tree_visit(inode, *page, stop_at_page, &found);
    *page = found.page;
    return found.first ? run_at(&found) : (struct run){0};
}

static void clear(void* nothing, struct run run) {
    (void)nothing;
    blocks_settle();
    blocks_clear(run);
}

/* Leaves the transaction open. */
static void add_index_block(uint32_t* slot, uint32_t first_child) {
    const struct run run = blocks_find(1, clear, NULL);
    blocks_take(run);
    if (first_child)
        *EDIT((uint32_t*)block_at(run.first)) = first_child;
    *EDIT(slot) = run.first;
}

static void grow(struct inode* inode, uint64_t page) {
    while (page >> BITS * height_of(inode)) {
        if (inode->root)
            add_index_block(&inode->root, inode->root);
        ++EDIT(inode)->height;
        journal_commit();
    }
}

/* Gives the tree the index blocks that lead to a page. */
static struct slots reach(struct inode* inode, uint64_t page) {
    uint32_t* slot = &inode->root;
    for (uint32_t height = inode->height; height > 0; --height) {
        if (!*slot) {
            add_index_block(slot, 0);
            journal_commit();
        }
        slot = slot_in(*slot, page, height);
    }
    return (struct slots){slot, inode->height > 0 ? TREE_FANOUT - page % TREE_FANOUT : 1, 0, page};
}

struct filling {
    void (*claim)(void*, uint64_t first_page, struct run);
    void* argument;
    uint64_t page;
};

static void claim_for_page(void* given, struct run run) {
    const struct filling* filling = given;
    filling->claim(filling->argument, filling->page, run);
}

void tree_fill(struct inode* inode, uint64_t first, uint64_t end, void (*claim)(void*, uint64_t first_page, struct run),
               void* argument) {
    grow(inode, end - 1);
    for (uint64_t page = first; page < end;) {
        if (tree_find(inode, page)) {
            ++page;
            continue;
        }
        const struct slots slots = reach(inode, page);
        const uint32_t longest = least(least(slots.room, end - page), BLOCKS_IN_GROUP);
        uint32_t holes = 1;
        while (holes < longest && !slots.first[holes])
            ++holes;
        const struct run run = blocks_find(holes, claim_for_page, &(struct filling){claim, argument, page});
        show_progress();
        blocks_take(run);
        for (uint32_t index = 0; index < run.count; ++index)
            *EDIT(&slots.first[index]) = run.first + index;
        journal_commit();
        page += run.count;
    }
}

static bool free_run(const struct slots* slots, void* first) {
    if (slots->page < *(uint64_t*)first)
        return true;
    const struct run run = run_at(slots);
    blocks_settle();
    if (slots->height > 0 && volume.cipher == CIPHER_ENGINE) {
        cache_flush(block_at(run.first), PAGE_SIZE);
        persist_barrier();
    }
    for (uint32_t index = 0; index < run.count; ++index)
        *EDIT(&slots->first[index]) = 0;
    blocks_free_and_commit(run);
    show_progress();
    return true;
}

void tree_prune(struct inode* inode, uint64_t first) {
    tree_visit(inode, first, free_run, &first);
}
