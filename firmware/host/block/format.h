/* What crypt-integrity keeps in a namespace: a superblock in the first page, the journal, the tags, and the data. */
#pragma once

#include "firmware/host/block/cipher.h"

#define FORMAT_MAGIC "COFFERCI"
enum { FORMAT_VERSION = 1, JOURNAL_START = PAGE_SECTORS, PAGE_TAGS = NVME_PAGE_SIZE / sizeof(struct tag) };

/* All zeros in a namespace that has never been written. */
struct superblock {
    char magic[8];
    uint32_t version;
    uint32_t sections; /* in the journal */
    uint64_t sectors;  /* of data */
    uint64_t tail;     /* the number of the first section to replay */
    struct tag tag;    /* of the above, as sector UINT64_MAX */
    uint8_t unused[448];
};
static_assert(sizeof(struct superblock) == SECTOR_SIZE, "written atomically");

struct stamped_sector {
    uint8_t bytes[SECTOR_SIZE - sizeof(uint64_t)];
    uint64_t stamp;
};

/* A write to one page of data. Sections are numbered without end, and lie in the journal modulo its length. On the
 * drive each of a section's sectors ends with that number, so one that was written only in part is recognised. */
struct section {
    uint64_t page;
    uint64_t present;                 /* a bit for each of the page's sectors */
    uint64_t displaced[PAGE_SECTORS]; /* by the stamps */
    struct tag tags[PAGE_SECTORS];
    uint8_t unused[168];
    uint64_t stamp;
    struct stamped_sector data[PAGE_SECTORS];
};
enum { SECTION_SECTORS = 1 + PAGE_SECTORS };
static_assert(sizeof(struct section) == SECTION_SECTORS * SECTOR_SIZE, "a header, and a page");

struct layout {
    uint32_t sections;
    uint64_t tag_start, data_start;
};

/* The first sector of the page that holds a sector's tag. */
static inline uint64_t tag_page_of(const struct layout* layout, uint64_t sector) {
    return layout->tag_start + sector / PAGE_TAGS * PAGE_SECTORS;
}
