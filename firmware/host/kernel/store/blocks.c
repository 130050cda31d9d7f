#include "firmware/host/kernel/store/blocks.h"

#include "firmware/host/kernel/core/hart.h"
#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/store/engine.h"
#include "firmware/host/kernel/store/journal.h"
#include "firmware/runtime/cpu.h"
#include "firmware/runtime/persist.h"

#define BITMAP ((uint64_t*)block_at(BITMAP_BLOCK))

enum { WORD_BITS = 64, MOST_PASSED_OVER = 256 };
_Static_assert((int)BLOCKS_IN_GROUP <= FSENCR_MOST_PAGES, "a run is stamped by one command");

/* The search begins at this bit. It moves past what was found even if that could not be used, as when it is damaged. */
static uint32_t first_candidate;

static uint32_t capacity(void) {
    return volume.blocks - volume.first_free_block;
}

static bool is_set(uint32_t bit) {
    return bit / BLOCKS_IN_GROUP < STATE->bitmap_lines && BITMAP[bit / WORD_BITS] >> bit % WORD_BITS & 1;
}

uint64_t blocks_vacant(void) {
    return capacity() - least(STATE->used_blocks, capacity());
}

bool block_is_used(uint32_t block) {
    return is_set(block - volume.first_free_block);
}

uint32_t blocks_left_in_group(uint32_t block) {
    return BLOCKS_IN_GROUP - (block - volume.first_free_block) % BLOCKS_IN_GROUP;
}

static struct run next_free_run(uint64_t wanted) {
    uint32_t bit = first_candidate;
    while (bit < capacity() && is_set(bit))
        bit += BITMAP[bit / WORD_BITS] == UINT64_MAX ? WORD_BITS - bit % WORD_BITS : 1;
    require(bit < capacity(), ERROR_NO_SPACE);
    struct run run = {volume.first_free_block + bit, 1};
    wanted = least(least(wanted, capacity() - bit), blocks_left_in_group(run.first));
    while (run.count < wanted && !is_set(bit + run.count))
        ++run.count;
    first_candidate = bit + run.count;

    while (STATE->bitmap_lines <= bit / BLOCKS_IN_GROUP) {
        uint64_t* line = BITMAP + STATE->bitmap_lines * (BLOCKS_IN_GROUP / WORD_BITS);
        zero_bytes(line, BOARD_CACHE_LINE);
        persist(line, BOARD_CACHE_LINE);
        ++EDIT(STATE)->bitmap_lines;
        journal_commit();
    }
    return run;
}

struct candidate {
    void (*make_ready)(void*, struct run);
    void* argument;
    struct run run;
};

static void try_candidate(void* given) {
    const struct candidate* candidate = given;
    candidate->make_ready(candidate->argument, candidate->run);
}

/* A run that fails is halved until the damaged block stands alone. */
struct run blocks_find(uint64_t wanted, void (*make_ready)(void*, struct run), void* argument) {
    for (uint32_t passed_over = 0;;) {
        struct candidate candidate = {make_ready, argument, next_free_run(wanted)};
        const int error = attempt(try_candidate, &candidate);
        if (!is_damage(error) || passed_over == MOST_PASSED_OVER) {
            pass_on(error);
            return candidate.run;
        }
        show_progress();
        wanted = most(candidate.run.count / 2, 1);
        if (candidate.run.count > 1)
            first_candidate = candidate.run.first - volume.first_free_block;
        else
            ++passed_over;
    }
}

/* After formatting, a free block may still bear a stamp, which only the engine can take off. */
void blocks_clear(struct run run) {
    const size_t size = (size_t)run.count * PAGE_SIZE;
    if (volume.cipher == CIPHER_ENGINE) {
        cache_flush(block_at(run.first), size);
        persist_barrier();
        engine_on_blocks(FSENCR_SHRED, 0, run);
    } else {
        zero_bytes(block_at(run.first), size);
        persist(block_at(run.first), size);
    }
}

static void shred_loose(void* nothing) {
    (void)nothing;
    const struct run run = STATE->loose;
    require(run.count <= BLOCKS_IN_GROUP, ERROR_DAMAGED);
    for (uint32_t block = 0; block < run.count; ++block)
        require(!block_is_used(valid_block(run.first + block)), ERROR_DAMAGED);
    engine_on_blocks(FSENCR_SHRED, 0, run);
}

/* Blocks that cannot be shredded are given up on, or nothing could be allocated or freed again. */
void blocks_settle(void) {
    if (volume.cipher != CIPHER_ENGINE || STATE->loose.count == 0)
        return;
    const int error = attempt(shred_loose, NULL);
    if (error != ERROR_LOCKED) {
        EDIT(STATE)->loose = (struct run){0};
        journal_commit();
    }
    pass_on(error == ERROR_TAMPERED ? 0 : error);
}

void blocks_loosen(struct run run) {
    blocks_settle();
    EDIT(STATE)->loose = run;
    journal_commit();
}

static void mark(struct run run, bool used) {
    const uint32_t first = valid_block(run.first) - volume.first_free_block;
    for (uint32_t bit = first; bit < first + run.count; ++bit) {
        require(is_set(bit) != used, ERROR_DAMAGED);
        *EDIT(&BITMAP[bit / WORD_BITS]) ^= 1UL << bit % WORD_BITS;
    }
    EDIT(STATE)->used_blocks += used ? run.count : -run.count;
}

void blocks_take(struct run run) {
    mark(run, true);
    const struct run loose = STATE->loose;
    if (loose.first < run.first + run.count && run.first < loose.first + loose.count)
        EDIT(STATE)->loose = (struct run){0};
}

void blocks_free_and_commit(struct run run) {
    mark(run, false);
    if (volume.cipher == CIPHER_ENGINE)
        EDIT(STATE)->loose = run;
    journal_commit();
    first_candidate = least(first_candidate, run.first - volume.first_free_block);
    blocks_settle();
}

void blocks_shred_all(void* nothing) {
    (void)nothing;
    const uint64_t used = least((uint64_t)STATE->bitmap_lines * BLOCKS_IN_GROUP, capacity());
    for (uint32_t bit = 0; volume.cipher == CIPHER_ENGINE && bit < used; bit += BLOCKS_IN_GROUP)
        engine_on_blocks(FSENCR_SHRED, 0,
                         (struct run){volume.first_free_block + bit, least(used - bit, BLOCKS_IN_GROUP)});
}

void blocks_forget(void) {
    first_candidate = 0;
}
