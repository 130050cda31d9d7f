#include "firmware/apps/storage/graph/sweep.h"

#include "firmware/apps/storage/library/page_cache.h"
#include "firmware/runtime/cpu.h"

uint64_t* set_make(const struct graph* graph) {
    return heap_take_filled(graph->vertices / WORD_VERTICES * sizeof(uint64_t), 0, "a set of vertices");
}

bool set_is_empty(const struct graph* graph, const uint64_t* set) {
    for (uint64_t word = 0; word < graph->vertices / WORD_VERTICES; ++word)
        if (set[word])
            return false;
    return true;
}

uint64_t* values_make(const struct graph* graph, uint64_t initial) {
    return heap_take_filled(graph->vertices * sizeof initial, initial, "the vertices' values");
}

static void drop_page(const struct reader* reader) {
    if (reader->frame)
        cache_unpin(reader->frame);
}

struct span reader_advance(struct reader* reader, uint64_t sum) {
    if (reader->next == reader->end) {
        if (checksum_of(sum) != reader->graph->rows[reader->vertex].checksum)
            fail("the arcs of vertex %u are damaged", reader->vertex);
        return (struct span){0};
    }
    const uint32_t page = reader->next / PAGE_ARCS, offset = reader->next % PAGE_ARCS;
    if (!reader->frame || reader->page != page) {
        drop_page(reader);
        reader->frame = cache_pin(graph_page_of_arc(reader->graph, reader->next));
        reader->page = page;
    }
    const struct arc* first = (const struct arc*)reader->frame->bytes + offset;
    const uint32_t count = least(reader->end - reader->next, PAGE_ARCS - offset);
    reader->next += count;
    return (struct span){first, first + count};
}

struct sweep {
    const struct graph* graph;
    const uint64_t* set;
    visitor* visit;
    void* context;
};

static void sweep_word(uint64_t word, void* context) {
    const struct sweep* job = context;
    struct reader reader = {.graph = job->graph};
    for (uint64_t left = job->set ? job->set[word] : UINT64_MAX; left; left &= left - 1) {
        reader.vertex = word * WORD_VERTICES + __builtin_ctzl(left);
        reader.next = job->graph->rows[reader.vertex].first;
        reader.end = job->graph->rows[reader.vertex + 1].first;
        job->visit(&reader, reader.vertex, job->context);
    }
    drop_page(&reader);
}

void sweep(const struct graph* graph, const uint64_t* set, visitor* visit, void* context) {
    in_parallel(graph->vertices / WORD_VERTICES, sweep_word, &(struct sweep){graph, set, visit, context});
}
