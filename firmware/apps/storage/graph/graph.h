/* An undirected graph in compressed sparse rows. On the drive the label is followed by the rows and then by the arcs,
 * each from the start of a page. An edge is two arcs, one from each end. */
#pragma once

#include "firmware/apps/storage/library/heap.h"
#include "firmware/runtime/hash.h"

struct arc {
    uint32_t target;
    uint32_t weight;
};

/* A vertex's arcs end where the next one's begin, so there is one row more than there are vertices. */
struct row {
    uint32_t first;
    uint32_t checksum; /* of the arcs */
};

enum { PAGE_ARCS = PAGE_SIZE / sizeof(struct arc) };

struct graph {
    uint64_t vertices; /* a power of two, and at least 64 */
    uint64_t arcs;
    struct row* rows;
};

static inline uint32_t degree_of(const struct graph* graph, uint32_t vertex) {
    return graph->rows[vertex + 1].first - graph->rows[vertex].first;
}

/* A checksum adds pairs of words to a sum that starts at zero, and is finished by `checksum_of`. */
static inline uint64_t checksum_add(uint64_t sum, uint32_t low, uint32_t high) {
    return sum * 9 + ((uint64_t)high << 32 | low);
}

static inline uint32_t checksum_of(uint64_t sum) {
    return hash_word(sum);
}

uint64_t graph_page_of_arc(const struct graph* graph, uint64_t arc);

/* Fails unless the drive has room for it. */
void graph_require_room(const struct graph* graph);
/* In place of whatever the drive holds. The rows' checksums are filled in here. */
void graph_write(const struct graph* graph, const struct arc* arcs);

/* Reads the rows. The arcs come through a cache of so many pages; or if that is zero, of two thirds of them. */
struct graph graph_open(uint64_t cache_pages);
