/* Mounting, which is the same after a shutdown and after a cut, and changes nothing on flash:
 *
 *   1. Read the last page of each block in use. That finds where the log starts, and which blocks are in it.
 *   2. Read the spare areas of those blocks, and keep the newest version of each logical page. A word line that was
 *      not finished is passed over.
 *   3. If any of those is damaged, read them again to find what it held. See orphans.h.
 *   4. Load the map from its root down, taking each entry from the log if that is newer than the segment's stamp. */
#include "firmware/ssd/ftl/orphans.h"
#include "firmware/ssd/ftl/wear.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/kernel/task.h"

#define UNKNOWN_SEQUENCE UINT64_MAX

static uint32_t* used_end;   /* for each plane, the block after its last one in use */
static uint32_t* logged_age; /* for each logical page: 1 + its newest sequence - scan_start, or 0 */
static uint64_t scan_start;
static uint64_t erases_seen, blocks_seen;
static uint32_t pages_replayed, pages_torn;
static bool consistent = true;

static void note(struct block* block, const struct spare* spare) {
    block->erases = spare->erases;
    page_log.start = most(page_log.start, log_start_of(spare));
    page_log.next = most(page_log.next, (uint64_t)spare->sequence + 1);
}

/* The first block from `block` on that is not blank, or `end`. */
static uint32_t seek_used(uint32_t block, uint32_t end) {
    struct ssd_flash_job job = {.page = first_page_of(&blocks[block]), .operation = SSD_FLASH_SEEK};
    return flash_run(&job) == SSD_JOB_OK ? job.page / config.pages_per_block : end;
}

static void survey_plane(void* argument) {
    const uint32_t plane = *(const uint32_t*)argument;
    const uint32_t end = (plane + 1) * config.blocks_per_plane;
    uint32_t index = plane * config.blocks_per_plane;
    while (index < end) {
        struct block* block = &blocks[index];
        struct spare spare;
        const enum ssd_job_status status = log_read(first_page_of(block) + pages_in(block) - 1, NULL, &spare);
        const uint32_t used = status == SSD_JOB_BLANK ? seek_used(index, end) : index;
        if (used == end)
            break;
        if (used > index) {
            while (index < used)
                block_add_free(&blocks[index++]);
            continue;
        }
        block->state = BLOCK_OPEN;
        block->sequence = status == SSD_JOB_OK ? spare.sequence : UNKNOWN_SEQUENCE;
        if (status == SSD_JOB_OK)
            note(block, &spare);
        else if (status == SSD_JOB_BAD_BLOCK)
            block_retire(block);
        ++index;
    }
    used_end[plane] = index;
    block_add_free_tail(plane, index);
}

static void replay(uint32_t physical, uint32_t logical, uint64_t sequence) {
    if (sequence < scan_start || logical >= logical_pages())
        return;
    ++pages_replayed;
    const uint32_t age = sequence - scan_start + 1;
    if (age > logged_age[logical]) {
        logged_age[logical] = age;
        map.entries[logical] = physical + 1;
        map_set_dirty(segment_of(logical), true);
    }
}

/* The map then points at a page that cannot be read, and so its logical page is a read error. */
static void replay_orphan(const struct orphan* orphan) {
    replay(orphan->physical, orphan->logical, orphan->sequence);
}

typedef void page_visitor(uint32_t physical, enum ssd_job_status, const struct spare*, void* context);

/* Visits the pages of a block's finished word lines, each of which is sound or damaged. Returns how many pages come
 * before its first blank word line. */
static uint32_t scan_block(const struct block* block, page_visitor* visit, void* context, uint32_t* torn) {
    const uint32_t size = word_line_pages[pool_of(block)], first = first_page_of(block), pages = pages_in(block);
    struct batch* batch = batch_take();
    struct ssd_flash_job* reads = batch->list->jobs;
    uint32_t scanned = 0;
    for (; scanned < pages; scanned += size) {
        for (uint32_t index = 0; index < size; ++index)
            reads[index].page = first + scanned + index;
        uint32_t blank = 0, unfinished = 0;
        if (flash_run_list(batch->list, SSD_FLASH_READ_SPARE, size) != SSD_JOB_OK) {
            for (const struct ssd_flash_job* read = reads; read < reads + size; ++read) {
                blank += status_in_list(read) == SSD_JOB_BLANK;
                unfinished += status_in_list(read) != SSD_JOB_OK && status_in_list(read) != SSD_JOB_DAMAGED;
            }
        }
        if (blank == size)
            break;
        *torn += unfinished - blank;
        for (const struct ssd_flash_job* read = reads; unfinished == 0 && read < reads + size; ++read) {
            struct spare spare;
            memcpy(&spare, read->spare, sizeof spare);
            visit(read->page, status_in_list(read), &spare, context);
        }
    }
    batch_give_back(batch);
    return scanned;
}

struct replayed {
    uint64_t latest;
    bool has_orphans;
};

static void replay_page(uint32_t physical, enum ssd_job_status status, const struct spare* spare, void* context) {
    struct replayed* block = context;
    if (status == SSD_JOB_DAMAGED) {
        orphans_add(physical, block->latest);
        block->has_orphans = true;
        return;
    }
    note(block_of(physical), spare);
    replay(physical, spare->logical, block->latest = spare->sequence);
    if (block->has_orphans)
        orphans_bound(block_of(physical), block->latest);
}

/* Returns the page from which the block may be written on, or zero if it is damaged. */
static uint32_t replay_block(const struct block* block) {
    struct replayed replayed = {0};
    const uint32_t pages = scan_block(block, replay_page, &replayed, &pages_torn);
    return replayed.has_orphans ? 0 : pages;
}

static void replay_plane(void* argument) {
    const uint32_t plane = *(const uint32_t*)argument;
    for (struct block* block = &blocks[plane * config.blocks_per_plane]; block < &blocks[used_end[plane]]; ++block) {
        if (block->state != BLOCK_OPEN)
            continue;
        const uint32_t pages = block->sequence >= scan_start ? replay_block(block) : 0;
        /* Writing on in open blocks keeps a series of cuts from using up the free ones. */
        if (pages == 0 || pages == pages_in(block) || !lanes_resume(block, pages))
            block->state = BLOCK_COLLECTING; /* closed below, when its valid pages are known */
        erases_seen += pool_of(block) == POOL_MAIN ? block->erases : 0;
        ++blocks_seen;
    }
}

static void for_each_plane(void (*body)(void* argument)) {
    struct group readers = {0};
    for (uint32_t plane = 0; plane < config.planes; ++plane) {
        group_wait(&readers, SSD_MAX_LANES - 1);
        task_spawn(&readers, body, &plane, sizeof plane);
    }
    group_wait(&readers, 0);
}

/* Reads the spare areas of a plane's blocks again: of those that may have a page from a sequence on. */
static void reread_plane(uint32_t plane, uint64_t since, page_visitor* visit) {
    uint32_t torn = 0;
    for (struct block* block = &blocks[plane * config.blocks_per_plane]; block < &blocks[used_end[plane]]; ++block)
        if (block->state != BLOCK_FREE && block->state != BLOCK_BAD && block->sequence >= since)
            scan_block(block, visit, NULL, &torn);
}

static void consult_page(uint32_t physical, enum ssd_job_status status, const struct spare* spare, void* context) {
    (void)physical, (void)context;
    if (status == SSD_JOB_OK)
        orphans_consult(spare);
}

static void consult_plane(void* argument) {
    reread_plane(*(const uint32_t*)argument, scan_start, consult_page);
}

/* The drive's own pages are never trimmed, so where the map has lost some, their newest versions on flash are right. */
static struct {
    struct mutex lock;
    uint32_t first, end;
    uint64_t sequences[SEGMENT_ENTRIES];
} search;

static void search_page(uint32_t physical, enum ssd_job_status status, const struct spare* spare, void* context) {
    (void)context;
    if (status == SSD_JOB_DAMAGED && !orphan_is_named(physical))
        consistent = false;
    if (status != SSD_JOB_OK || spare->logical < search.first || spare->logical >= search.end ||
        logged_age[spare->logical] > 0 || spare->sequence <= search.sequences[spare->logical - search.first])
        return;
    search.sequences[spare->logical - search.first] = spare->sequence;
    map.entries[spare->logical] = physical + 1;
}

static void search_plane(void* argument) {
    reread_plane(*(const uint32_t*)argument, 0, search_page);
}

static void search_flash(uint32_t first, uint32_t end) {
    while (first < end && logged_age[first] > 0)
        ++first;
    if (first >= end)
        return;
    mutex_lock(&search.lock);
    search.first = first;
    search.end = end;
    memset(search.sequences, 0, sizeof search.sequences);
    for_each_plane(search_plane);
    mutex_unlock(&search.lock);
}

static void adopt(uint32_t first, uint32_t end) {
    if (consistent && first < end && !pages_adopt(&map.entries[first], end - first))
        consistent = false;
}

/* Into the task's page. So much depends on a segment that a misread is tried again, beyond the controller's retries. */
static bool read_segment(uint32_t segment, struct spare* spare) {
    enum { ATTEMPTS = 8 };
    enum ssd_job_status status = SSD_JOB_BAD_DATA;
    for (uint32_t attempt = 0; attempt < ATTEMPTS && status == SSD_JOB_BAD_DATA; ++attempt)
        status = log_read(map_lookup(home_of(segment)), task_page(), spare);
    return status == SSD_JOB_OK && spare->logical == home_of(segment) && !spare->damaged;
}

/* For a segment that cannot be read. Of the host's pages only those that were written after it are known, as an older
 * one may have been trimmed. */
static void salvage_segment(uint32_t segment) {
    print_line("segment %u of the stored map is damaged", segment);
    const uint32_t first = segment * SEGMENT_ENTRIES;
    const uint32_t end =
        least(first + SEGMENT_ENTRIES, segment < map.leaf_segments ? ftl_record_page(RECORD_COPIES) : logical_pages());
    search_flash(most(first, ftl_host_pages()), end);
    for (uint32_t logical = first; consistent && logical < least(end, ftl_host_pages()); ++logical)
        if (logged_age[logical] <= logged_age[home_of(segment)])
            map.entries[logical] = LOST_PAGE + 1;
    adopt(first, end);
    map_set_dirty(segment, true);
}

static void load_segment(void* argument) {
    const uint32_t segment = *(const uint32_t*)argument;
    const bool is_stored = map_lookup(home_of(segment)) != NO_PAGE;
    const uint32_t* stored = is_stored ? task_page() : (const uint32_t*)zero_page;
    struct spare spare = {0};
    if (is_stored && !read_segment(segment, &spare)) {
        salvage_segment(segment);
        return;
    }
    map_set_used(segment);

    const uint64_t stamp_age = most(stamp_of(&spare), scan_start) - scan_start;
    const uint32_t first = segment * SEGMENT_ENTRIES;
    const bool is_logged = bitmap_has(&map.dirty, segment);
    if (is_logged) {
        for (uint32_t logical = first; logical < first + SEGMENT_ENTRIES; ++logical)
            if (logged_age[logical] <= stamp_age)
                map.entries[logical] = stored[logical - first];
    } else {
        dma_run(&(struct ssd_dma_job){
            .source = (uintptr_t)stored, .destination = (uintptr_t)&map.entries[first], .length = SSD_PAGE_SIZE});
    }
    adopt(first, first + SEGMENT_ENTRIES);
}

static void load_map(void) {
    /* A log that does not start at the beginning has a checkpoint before it, whose root is in it. */
    consistent = page_log.start == 1 || map_lookup(home_of(map.segments - 1)) != NO_PAGE;
    struct group readers = {0};
    for (uint32_t segment = map.segments; consistent && segment-- > 0;) {
        if (map_lookup(home_of(segment)) == NO_PAGE && !bitmap_has(&map.dirty, segment))
            continue;
        task_spawn(&readers, load_segment, &segment, sizeof segment);
        group_wait(&readers, segment >= map.leaf_segments ? 0 : config.lanes);
    }
    group_wait(&readers, 0);
    adopt(map.segments * SEGMENT_ENTRIES, logical_pages());
}

bool ftl_mount(void) {
    blocks_start();
    lanes_start();
    map_start();
    log_start();
    used_end = dram_reserve(config.planes * sizeof *used_end);
    logged_age = dram_reserve((size_t)map.used.size * SEGMENT_ENTRIES * sizeof *logged_age);

    for_each_plane(survey_plane);
    scan_start = page_log.start;
    for_each_plane(replay_plane);
    log_resume();
    if (orphans_exist()) {
        orphans_begin_naming();
        for_each_plane(consult_plane);
        orphans_end_naming(replay_orphan);
    }
    load_map();
    consistent = consistent && orphans_are_accounted_for();

    for (uint32_t plane = 0; plane < config.planes; ++plane)
        for (uint32_t index = plane * config.blocks_per_plane; index < used_end[plane]; ++index)
            if (blocks[index].state == BLOCK_COLLECTING)
                block_close(&blocks[index]);
    orphans_collect();
    if (!wear_load() && blocks_seen > 0)
        blocks_assume_erases(erases_seen / blocks_seen);
    print_line("recovery: blocks in use %lu, bad %u; pages in the log %u, torn %u", blocks_seen, blocks_retired(),
               pages_replayed, pages_torn);
    return consistent;
}
