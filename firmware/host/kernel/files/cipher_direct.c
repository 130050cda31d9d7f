/* Direct access: processes map persistent memory itself, with no encryption or with FsEncr's engine. */
#include "firmware/host/kernel/core/hart.h"
#include "firmware/host/kernel/files/cipher.h"
#include "firmware/host/kernel/files/tree.h"
#include "firmware/host/kernel/memory/page_table.h"
#include "firmware/host/kernel/store/blocks.h"
#include "firmware/host/kernel/store/engine.h"
#include "firmware/runtime/persist.h"

/* The word for a touched page is its address, plus this once it may have been written. */
enum { DIRTIED = 1 };

static uint8_t* address_in(uint64_t word) {
    return (uint8_t*)(word & ~(uint64_t)DIRTIED);
}

static uint8_t* touch(struct file* file, uint64_t index, uint8_t* page) {
    *sparse_slot(&file->pages, index) |= (uintptr_t)page;
    return page;
}

static void dirtied(struct file* file, uint64_t index) {
    *sparse_slot(&file->pages, index) |= DIRTIED;
}

static bool sync(struct file* file, uint64_t index, uint32_t from, uint32_t size) {
    const uint64_t word = sparse_get(&file->pages, index);
    if (word && volume.needs_flush)
        cache_clean(address_in(word) + from, size);
    return true;
}

/* With the engine every line goes: a clean one is plaintext, and a dirty one could not be written without the key. */
static void forget(struct file* file, uint64_t first_page, bool keep) {
    for (uint64_t index = first_page, word; (word = sparse_next(&file->pages, &index)); ++index) {
        show_progress();
        if (volume.cipher == CIPHER_ENGINE)
            cache_flush(address_in(word), PAGE_SIZE);
        else if (keep && word & DIRTIED)
            persist_begin(address_in(word), PAGE_SIZE);
        *sparse_slot(&file->pages, index) = 0;
    }
    persist_barrier();
}

static void always_ready(void) {}

static void claim_by_clearing(struct file* file, uint64_t first_page, struct run run) {
    (void)file;
    (void)first_page;
    blocks_clear(run);
}

static uint8_t* plain_page(struct file* file, uint64_t index, uint32_t block) {
    return touch(file, index, block_at(block));
}

/* It has no keys, so it is never asked to handle one. */
const struct file_cipher no_cipher = {.is_direct = true,
                                      .require_ready = always_ready,
                                      .claim = claim_by_clearing,
                                      .page = plain_page,
                                      .dirtied = dirtied,
                                      .sync = sync,
                                      .forget = forget};

static void install_key(struct file* file, const struct key* key) {
    engine_install(file->handle, key->words);
}

static void remove_key(struct file* file) {
    engine_remove(file->handle);
}

struct rekeying {
    const struct file* file;
    struct run run;
    bool is_whole;
};

static void rekey_run(void* under_way) {
    const struct rekeying* rekeying = under_way;
    engine_on_blocks(FSENCR_REKEY, rekeying->file->handle, rekeying->run);
}

static void rekey_runs(void* under_way) {
    struct rekeying* rekeying = under_way;
    for (uint64_t page = 0; (rekeying->run = tree_next(rekeying->file->inode, &page)).count > 0;
         page += rekeying->run.count) {
        const int error = attempt(rekey_run, rekeying);
        rekeying->is_whole &= error == 0;
        pass_on(is_damage(error) ? 0 : error);
    }
}

static bool rekey(struct file* file, const struct key* former) {
    struct rekeying rekeying = {.file = file, .is_whole = true};
    engine_install(former->handle, former->words);
    const int error = attempt(rekey_runs, &rekeying);
    engine_remove(former->handle);
    pass_on(error);
    return rekeying.is_whole;
}

static void claim_by_stamping(struct file* file, uint64_t first_page, struct run run) {
    (void)first_page;
    blocks_loosen(run);
    engine_on_blocks(FSENCR_STAMP, file->handle, run);
}

static uint8_t* stamped_page(struct file* file, uint64_t index, uint32_t block) {
    return touch(file, index, block_at(block) + (FILE_WINDOW - BOARD_PMEM));
}

const struct file_cipher engine_cipher = {.is_direct = true,
                                          .require_ready = engine_require_unlocked,
                                          .install_key = install_key,
                                          .remove_key = remove_key,
                                          .rekey = rekey,
                                          .claim = claim_by_stamping,
                                          .page = stamped_page,
                                          .dirtied = dirtied,
                                          .sync = sync,
                                          .forget = forget};
