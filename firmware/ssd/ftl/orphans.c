#include "firmware/ssd/ftl/orphans.h"

#include "firmware/ssd/kernel/print.h"

enum { MOST_ORPHANS = 1024 };

static struct orphan* orphans;
static uint32_t count;
static bool too_many;

static struct bitmap known;   /* the log's sequences, from its start, of which it is known where they went */
static uint64_t last_unknown; /* of the others; zero if there is none */

void orphans_add(uint32_t physical, uint64_t after) {
    if (!orphans)
        orphans = dram_reserve(MOST_ORPHANS * sizeof *orphans);
    too_many = count == MOST_ORPHANS;
    if (!too_many)
        orphans[count++] = (struct orphan){.physical = physical, .after = after, .before = UINT64_MAX};
}

void orphans_bound(const struct block* block, uint64_t before) {
    for (struct orphan* orphan = orphans; orphan < orphans + count; ++orphan)
        if (block_of(orphan->physical) == block)
            orphan->before = least(orphan->before, before);
}

bool orphans_exist(void) {
    return count > 0;
}

static void note_known(uint64_t sequence) {
    if (sequence - page_log.start < known.size)
        bitmap_add(&known, sequence - page_log.start);
}

/* A physical page is programmed again after each erase, so the latest name is the one. */
static void note_name(uint64_t sequence, struct page_name name) {
    if (name.entry == 0)
        return;
    note_known(sequence);
    for (struct orphan* orphan = orphans; orphan < orphans + count; ++orphan) {
        if (orphan->physical == name.entry - 1 && sequence > most(orphan->after, orphan->sequence) &&
            sequence < orphan->before) {
            orphan->sequence = sequence;
            orphan->logical = name.logical;
        }
    }
}

void orphans_begin_naming(void) {
    const uint64_t next = retained->next_sequence;
    known = bitmap_reserve(page_log.next - page_log.start);
    for (uint64_t sequence = next - least(next, RECENT_PROGRAMS); sequence < next; ++sequence)
        note_name(sequence, *recent_program(retained, sequence));
}

void orphans_consult(const struct spare* spare) {
    note_known(spare->sequence);
    if (spare->logical < home_of(0) || spare->is_relative)
        note_name(spare->sequence - 1, spare->previous);
}

/* The name of a block's first page may be from before its last erase, if the true one has been lost. */
static bool may_be_outdated(const struct orphan* orphan) {
    const uint64_t end = orphan->after == 0 ? least(orphan->before, page_log.next) : 0;
    for (uint64_t sequence = most(orphan->sequence, page_log.start); sequence < end; ++sequence)
        if (!bitmap_has(&known, sequence - page_log.start))
            return true;
    return false;
}

void orphans_end_naming(void (*named)(const struct orphan*)) {
    for (uint32_t index = 0; index < known.size; ++index)
        if (!bitmap_has(&known, index))
            last_unknown = page_log.start + index;
    if (retained->next_sequence < page_log.next) /* Nothing says where the log ended. */
        last_unknown = page_log.next;
    for (struct orphan* orphan = orphans; orphan < orphans + count; ++orphan) {
        if (may_be_outdated(orphan))
            orphan->sequence = 0;
        if (orphan->sequence == 0)
            continue;
        print_line("page %u is damaged; it held logical page %u", orphan->physical, orphan->logical);
        named(orphan);
    }
}

bool orphan_is_named(uint32_t physical) {
    for (const struct orphan* orphan = orphans; orphan < orphans + count; ++orphan)
        if (orphan->physical == physical)
            return orphan->sequence != 0;
    return false;
}

/* One without a name does no harm if the stored map points at it, or if it is older than the log. */
bool orphans_are_accounted_for(void) {
    for (const struct orphan* orphan = orphans; orphan < orphans + count; ++orphan) {
        if (orphan->sequence == 0 && !page_is_valid(orphan->physical) && orphan->before > page_log.start &&
            last_unknown > orphan->after) {
            print_line("page %u is damaged, and nothing says what it held", orphan->physical);
            return false;
        }
    }
    return !too_many;
}

void orphans_collect(void) {
    for (const struct orphan* orphan = orphans; orphan < orphans + count; ++orphan)
        if (block_is_closed(block_of(orphan->physical)))
            block_make_urgent(block_of(orphan->physical));
}
