/* Graph500's generator, which GAP uses too: for each bit of its ends, an edge falls into one quarter of what is left of
 * the adjacency matrix. Loops are drawn again, and parallel edges are kept. */
#include "firmware/apps/storage/graph/generate.h"

#include "firmware/apps/common/random.h"
#include "firmware/apps/storage/graph/graph.h"

/* The quarters take 57, 19, 19 and 5 percent of the 16-bit numbers. These are where the last three begin. */
enum { RIGHT = 57 * 0x10000 / 100, BELOW = 76 * 0x10000 / 100, BELOW_RIGHT = 95 * 0x10000 / 100 };
enum { MOST_WEIGHT = 255 };

struct edge {
    uint32_t from, to;
};

/* A permutation of the vertices, without which the hubs would lie together at the start. */
static uint32_t scatter(uint32_t vertex, unsigned scale, uint64_t key) {
    const uint32_t mask = (1U << scale) - 1;
    vertex = (vertex + key) * 0x9e3779b1 & mask;
    return (vertex ^ vertex >> scale / 2) * 0x85ebca6b & mask;
}

static struct edge draw_edge(unsigned scale, uint64_t* position) {
    struct edge edge = {0};
    for (unsigned bit = 0; bit < scale; bit += 4) {
        const uint64_t random = hash_word((*position)++);
#pragma GCC unroll 4
        for (unsigned shift = 0; shift < 64; shift += 16) {
            const uint16_t draw = random >> shift;
            edge.from = 2 * edge.from + (draw < BELOW);
            edge.to = 2 * edge.to + ((draw < RIGHT) ^ (draw < BELOW) ^ (draw < BELOW_RIGHT));
        }
    }
    const unsigned surplus = -scale % 4;
    return (struct edge){edge.from >> surplus, edge.to >> surplus};
}

/* Leaves each vertex's degree in its row. */
static void draw_edges(const struct graph* graph, struct edge* edges, unsigned scale, uint64_t seed) {
    const uint64_t key = random_at(seed, 0);
    uint64_t position = random_at(seed, 1);
    for (struct edge *edge = edges, *end = edges + graph->arcs / 2; edge < end;) {
        const struct edge drawn = draw_edge(scale, &position);
        if (drawn.from == drawn.to)
            continue;
        *edge = (struct edge){scatter(drawn.from, scale, key), scatter(drawn.to, scale, key)};
        ++graph->rows[edge->from].first;
        ++graph->rows[edge->to].first;
        ++edge;
    }
}

/* A counting sort. Each row is filled from its end, which leaves `first` at its start. */
static void sort_into_rows(const struct graph* graph, const struct edge* edges, struct arc* arcs, uint64_t seed) {
    struct row* rows = graph->rows;
    for (uint64_t vertex = 1; vertex <= graph->vertices; ++vertex)
        rows[vertex].first += rows[vertex - 1].first;
    const uint64_t weights = random_at(seed, 2);
    for (uint64_t index = 0; index < graph->arcs / 2; ++index) {
        const struct edge edge = edges[index];
        const uint32_t weight = 1 + multiply_high(hash_word(weights + index), MOST_WEIGHT);
        arcs[--rows[edge.from].first] = (struct arc){edge.to, weight};
        arcs[--rows[edge.to].first] = (struct arc){edge.from, weight};
    }
}

void graph_generate(unsigned scale, unsigned degree, uint64_t seed) {
    struct graph graph = {.vertices = 1UL << scale, .arcs = 2UL * degree << scale};
    graph_require_room(&graph);
    struct arc* arcs = heap_take(graph.arcs * sizeof *arcs, "the arcs");
    struct edge* edges = heap_take(graph.arcs / 2 * sizeof *edges, "the edges");
    graph.rows = heap_take_filled((graph.vertices + 1) * sizeof *graph.rows, 0, "the rows");
    draw_edges(&graph, edges, scale, seed);
    sort_into_rows(&graph, edges, arcs, seed);
    graph_write(&graph, arcs);
}
