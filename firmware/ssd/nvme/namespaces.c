#include "firmware/ssd/nvme/namespaces.h"

#include <string.h>

/* A bit for each NSID. */
typedef uint64_t nsid_set;
static_assert(SSD_MAX_NAMESPACES < 64, "a set of NSIDs");

struct extent {
    uint32_t first, end;
};

static nsid_set only(uint32_t nsid) {
    return (nsid_set)1 << nsid;
}

static nsid_set at_least(enum namespace_state state) {
    nsid_set set = 0;
    for (uint32_t nsid = 1; nsid <= last_nsid(); ++nsid)
        if (namespace_of(nsid)->state >= state)
            set |= only(nsid);
    return set;
}

static struct extent extent_of(uint32_t nsid) {
    const uint32_t first = namespace_of(nsid)->first_page;
    return (struct extent){first, first + namespace_pages(nsid)};
}

/* The first run of pages, from `page` on, that is in none of `taken`. It is empty if there is none. */
static struct extent gap_from(uint32_t page, nsid_set taken) {
    for (;;) {
        struct extent next = {ftl_host_pages(), ftl_host_pages()};
        for (uint32_t nsid = 1; nsid <= last_nsid(); ++nsid)
            if ((taken & only(nsid)) && extent_of(nsid).end > page && extent_of(nsid).first < next.first)
                next = extent_of(nsid);
        if (next.first > page || page == ftl_host_pages())
            return (struct extent){page, next.first};
        page = next.end;
    }
}

static uint64_t sectors_in(struct extent extent) {
    return (uint64_t)(extent.end - extent.first) * SSD_SECTORS_PER_PAGE;
}

static enum nvme_status discard_all_but(nsid_set kept) {
    enum nvme_status status = NVME_SUCCESS;
    for (struct extent gap = gap_from(0, kept); sectors_in(gap) > 0 && status == NVME_SUCCESS;
         gap = gap_from(gap.end, kept))
        status = buffer_discard(gap.first, gap.end);
    return status;
}

static bool is_consistent(void) {
    nsid_set placed = 0;
    for (uint32_t nsid = 1; nsid <= last_nsid(); ++nsid) {
        const struct namespace_entry* entry = namespace_of(nsid);
        if (entry->state == NAMESPACE_UNALLOCATED)
            continue;
        const struct extent gap = gap_from(least(entry->first_page, ftl_host_pages()), placed);
        if (gap.first != entry->first_page || entry->blocks == 0 || entry->blocks > sectors_in(gap) ||
            namespace_format(nsid) >= NVME_LBA_FORMATS)
            return false;
        placed |= only(nsid);
    }
    return true;
}

static void add(uint32_t nsid, uint32_t first_page, uint64_t sectors, uint32_t lba_format, enum namespace_state state) {
    record.namespaces.lba_formats[nsid - 1] = lba_format;
    record.namespaces.entries[nsid - 1] = (struct namespace_entry){
        .blocks = sectors, .first_page = first_page, .serial = ++record.namespaces.created, .state = state};
}

bool namespaces_start(void) {
    const bool is_new = record.namespaces.created == 0;
    if (!is_new && is_consistent())
        return true;
    record.namespaces = (struct namespace_table){.created = record.namespaces.created};
    const uint32_t pages = config.pages_per_namespace;
    for (uint32_t nsid = 1; nsid <= config.namespaces; ++nsid)
        add(nsid, (nsid - 1) * pages, (uint64_t)pages * SSD_SECTORS_PER_PAGE, config.lba_size > NVME_BLOCK_SIZE,
            NAMESPACE_ATTACHED);
    return is_new;
}

void namespaces_sweep(void) {
    discard_all_but(at_least(NAMESPACE_ALLOCATED));
}

uint32_t namespaces_allocated(void) {
    return __builtin_popcountl(at_least(NAMESPACE_ALLOCATED));
}

uint32_t namespaces_unallocated_pages(void) {
    uint32_t pages = ftl_host_pages();
    for (uint32_t nsid = 1; nsid <= last_nsid(); ++nsid)
        pages -= namespace_pages(nsid);
    return pages;
}

/* Makes a change durable, or takes it back. */
static enum nvme_status commit(const struct namespace_table* before) {
    if (record_save())
        return NVME_SUCCESS;
    record.namespaces = *before;
    return NVME_WRITE_FAULT;
}

enum nvme_status namespace_create(uint64_t blocks, uint32_t lba_format, uint32_t* nsid) {
    const uint32_t shift = nvme_sector_shift(lba_format);
    const nsid_set allocated = at_least(NAMESPACE_ALLOCATED);
    uint32_t lowest = 1;
    while (allocated & only(lowest))
        ++lowest;
    if (!nsid_is_valid(lowest))
        return NVME_NSID_UNAVAILABLE;
    struct extent gap = gap_from(0, allocated);
    while (sectors_in(gap) > 0 && sectors_in(gap) >> shift < blocks)
        gap = gap_from(gap.end, allocated);
    if (sectors_in(gap) == 0)
        return NVME_INSUFFICIENT_CAPACITY;

    /* The gap is empty already, unless a sweep failed. */
    enum nvme_status status = buffer_discard(gap.first, gap.end);
    if (status != NVME_SUCCESS)
        return status;
    const struct namespace_table before = record.namespaces;
    add(lowest, gap.first, blocks << shift, lba_format, NAMESPACE_ALLOCATED);
    status = commit(&before);
    if (status == NVME_SUCCESS)
        *nsid = lowest;
    return status;
}

enum nvme_status namespace_attach(uint32_t nsid, bool attached) {
    const struct namespace_table before = record.namespaces;
    record.namespaces.entries[nsid - 1].state = attached ? NAMESPACE_ATTACHED : NAMESPACE_ALLOCATED;
    return commit(&before);
}

/* The table goes first. The other way round, a cut could leave a namespace that has lost some of its data. */
enum nvme_status namespace_delete(uint32_t nsid) {
    const struct namespace_table before = record.namespaces;
    for (uint32_t each = 1; each <= last_nsid(); ++each)
        if (nsid == each || nsid == NVME_ALL_NAMESPACES)
            record.namespaces.entries[each - 1] = (struct namespace_entry){0};
    const enum nvme_status status = commit(&before);
    if (status == NVME_SUCCESS)
        namespaces_sweep();
    return status;
}

enum nvme_status namespace_empty(uint32_t nsid) {
    if (nsid == NVME_ALL_NAMESPACES)
        return discard_all_but(at_least(NAMESPACE_ALLOCATED) & ~at_least(NAMESPACE_ATTACHED));
    return buffer_discard(extent_of(nsid).first, extent_of(nsid).end);
}

static nsid_set attached_among(uint32_t nsid) {
    return nsid == NVME_ALL_NAMESPACES ? at_least(NAMESPACE_ATTACHED) : only(nsid);
}

bool namespace_fits_format(uint32_t nsid, uint32_t lba_format) {
    for (nsid_set left = attached_among(nsid); left; left &= left - 1)
        if (namespace_of(__builtin_ctzl(left))->blocks >> nvme_sector_shift(lba_format) == 0)
            return false;
    return true;
}

enum nvme_status namespace_set_format(uint32_t nsid, uint32_t lba_format) {
    const struct namespace_table before = record.namespaces;
    for (nsid_set left = attached_among(nsid); left; left &= left - 1)
        record.namespaces.lba_formats[__builtin_ctzl(left) - 1] = lba_format;
    const bool changed = memcmp(before.lba_formats, record.namespaces.lba_formats, sizeof before.lba_formats) != 0;
    return changed ? commit(&before) : NVME_SUCCESS;
}
