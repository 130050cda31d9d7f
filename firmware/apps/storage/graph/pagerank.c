/* Jacobi iterations, in which each vertex pulls its neighbours' shares. As in GAP, the rank of a vertex with no edges
 * is not passed on. */
#include "firmware/apps/storage/graph/kernels.h"
#include "firmware/apps/storage/library/threads.h"

enum { DAMPING_PERCENT = 85 };

struct iteration {
    uint64_t base; /* that every vertex gets */
    uint64_t *ranks, *shares;
};

static void share_out(struct reader* reader, uint32_t vertex, void* context) {
    const struct iteration* iteration = context;
    const uint32_t degree = degree_of(reader->graph, vertex);
    if (degree > 0)
        iteration->shares[vertex] = iteration->ranks[vertex] / degree;
}

static void pull(struct reader* reader, uint32_t vertex, void* context) {
    const struct iteration iteration = *(const struct iteration*)context;
    uint64_t sum = 0;
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);)
        sum += iteration.shares[arcs.target];
    iteration.ranks[vertex] = iteration.base + sum * DAMPING_PERCENT / 100;
}

/* The vertices with edges keep the total that they began with. Rounding takes less than a unit for each arc and two
 * for each vertex in an iteration, and the damping makes that a geometric series. */
static void verify_total(const struct graph* graph, const uint64_t* ranks, uint64_t initial) {
    uint64_t lost = 0;
    for (uint64_t vertex = 0; vertex < graph->vertices; ++vertex)
        if (degree_of(graph, vertex) > 0)
            lost += initial - ranks[vertex];
    if (lost > (graph->arcs + 2 * graph->vertices) * 100 / (100 - DAMPING_PERCENT))
        fail("the ranks do not add up: %ld units are missing", lost);
}

uint64_t* pagerank(const struct graph* graph, unsigned iterations) {
    const uint64_t initial = (1UL << RANK_PLACES) / graph->vertices;
    uint64_t* ranks = values_make(graph, initial);
    struct iteration iteration = {initial * (100 - DAMPING_PERCENT) / 100, ranks, values_make(graph, 0)};
    for (unsigned done = 0; done < iterations; ++done) {
        sweep(graph, NULL, share_out, &iteration);
        sweep(graph, NULL, pull, &iteration);
    }
    verify_total(graph, ranks, initial);
    return ranks;
}
