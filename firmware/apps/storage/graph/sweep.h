/* Visiting vertices on all threads, and reading their arcs through the page cache. */
#pragma once

#include "firmware/apps/storage/graph/graph.h"

/* A set of vertices has a bit for each. */
enum { WORD_VERTICES = 64 };

uint64_t* set_make(const struct graph* graph);
bool set_is_empty(const struct graph* graph, const uint64_t* set);

/* For any thread. */
static inline void set_add(uint64_t* set, uint32_t vertex) {
    __atomic_fetch_or(&set[vertex / WORD_VERTICES], 1UL << vertex % WORD_VERTICES, __ATOMIC_RELAXED);
}

/* An array with a value for each vertex. */
uint64_t* values_make(const struct graph* graph, uint64_t initial);

/* A thread's place in the arcs. It keeps its page pinned from one vertex to the next. */
struct reader {
    const struct graph* graph;
    struct frame* frame;
    uint32_t page; /* that is in the frame, counted from the first of the arcs */
    uint32_t vertex, next, end;
};

typedef void visitor(struct reader* reader, uint32_t vertex, void* context);

/* Visits the vertices of a set, or all if it is NULL. They are shared out in ascending order, as the arcs lie. */
void sweep(const struct graph* graph, const uint64_t* set, visitor* visit, void* context);

struct span {
    const struct arc *next, *end;
};

/* The next of the vertex's arcs that lie in one page. If none is left, it is empty, and `sum` is verified. */
struct span reader_advance(struct reader* reader, uint64_t sum);

/* The visited vertex's arcs: for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);) */
struct arcs {
    uint32_t target, weight;

    struct reader* reader;
    struct span span;
    uint64_t sum;
    uint32_t last_vertex;
};

static inline struct arcs arcs_of(struct reader* reader) {
    return (struct arcs){.reader = reader, .last_vertex = reader->graph->vertices - 1};
}

/* Damage shows only at the end of the row. Until then, the mask keeps a target within the arrays. */
static inline bool arcs_next(struct arcs* arcs) {
    if (arcs->span.next == arcs->span.end) {
        arcs->span = reader_advance(arcs->reader, arcs->sum);
        if (arcs->span.next == arcs->span.end)
            return false;
    }
    const struct arc arc = *arcs->span.next++;
    arcs->sum = checksum_add(arcs->sum, arc.target, arc.weight);
    arcs->target = arc.target & arcs->last_vertex;
    arcs->weight = arc.weight;
    return true;
}
