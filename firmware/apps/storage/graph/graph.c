#include "firmware/apps/storage/graph/graph.h"

#include "firmware/apps/storage/library/drive.h"
#include "firmware/apps/storage/library/label.h"
#include "firmware/apps/storage/library/page_cache.h"
#include "firmware/runtime/cpu.h"

struct fields {
    uint64_t vertices, arcs;
    uint64_t checksum; /* of the rows */
};

static const char owner[] = "graph";

static uint64_t row_pages(const struct graph* graph) {
    return pages_for((graph->vertices + 1) * sizeof(struct row));
}

static uint64_t arc_pages(const struct graph* graph) {
    return pages_for(graph->arcs * sizeof(struct arc));
}

static uint32_t checksum_of_rows(const struct graph* graph) {
    uint64_t sum = 0;
    for (uint64_t vertex = 0; vertex <= graph->vertices; ++vertex)
        sum = checksum_add(sum, graph->rows[vertex].first, graph->rows[vertex].checksum);
    return checksum_of(sum);
}

uint64_t graph_page_of_arc(const struct graph* graph, uint64_t arc) {
    return LABEL_PAGES + row_pages(graph) + arc / PAGE_ARCS;
}

void graph_require_room(const struct graph* graph) {
    drive_require(graph_page_of_arc(graph, 0) + arc_pages(graph));
}

void graph_write(const struct graph* graph, const struct arc* arcs) {
    for (struct row* row = graph->rows; row < graph->rows + graph->vertices; ++row) {
        uint64_t sum = 0;
        for (const struct arc* arc = arcs + row->first; arc < arcs + row[1].first; ++arc)
            sum = checksum_add(sum, arc->target, arc->weight);
        row->checksum = checksum_of(sum);
    }
    label_erase();
    drive_write(LABEL_PAGES, row_pages(graph), graph->rows);
    drive_write(graph_page_of_arc(graph, 0), arc_pages(graph), arcs);
    const struct fields fields = {graph->vertices, graph->arcs, checksum_of_rows(graph)};
    label_write(owner, &fields, sizeof fields);
}

struct graph graph_open(uint64_t cache_pages) {
    struct fields fields;
    if (!label_read(owner, &fields, sizeof fields))
        fail("the drive holds no graph; use 'graph generate'");
    struct graph graph = {.vertices = fields.vertices, .arcs = fields.arcs};
    graph.rows = heap_take(row_pages(&graph) * PAGE_SIZE, "the rows");
    drive_read(LABEL_PAGES, row_pages(&graph), graph.rows);
    if (checksum_of_rows(&graph) != fields.checksum)
        fail("the rows are damaged");
    cache_open(cache_pages ? cache_pages : most(arc_pages(&graph) * 2 / 3, 1));
    return graph;
}
