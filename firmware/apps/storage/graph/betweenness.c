/* Brandes' algorithm: a search counts the shortest paths, and then each level, from the deepest up, pulls its
 * dependencies from the one below. */
#include "firmware/apps/storage/graph/search.h"
#include "firmware/apps/storage/library/threads.h"
#include "firmware/runtime/cpu.h"

#define ONE (1UL << CENTRALITY_PLACES)

struct brandes {
    uint64_t *depths, *paths, *dependencies;
};

/* amount * part / whole, for a part no greater than the whole. The ratio has 32 places. */
static uint64_t portion(uint64_t amount, uint64_t part, uint64_t whole) {
    const int spare = __builtin_clzl(whole);
    return (unsigned __int128)amount * ((part << spare) / (whole << spare >> 32)) >> 32;
}

static void accumulate(struct reader* reader, uint32_t vertex, void* context) {
    const struct brandes state = *(const struct brandes*)context;
    const uint64_t below = state.depths[vertex] + 1, paths = state.paths[vertex];
    uint64_t dependency = 0;
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);)
        if (state.depths[arcs.target] == below)
            dependency += portion(ONE + state.dependencies[arcs.target], paths, state.paths[arcs.target]);
    state.dependencies[vertex] = dependency;
}

/* Every shortest path to a vertex has one inner vertex fewer than its depth, so those add up to the dependencies. The
 * tolerance is for the rounding of a hub's many ratios. */
static void verify_total(const struct graph* graph, const struct brandes* state) {
    uint64_t total = 0, due = 0;
    for (uint64_t vertex = 0; vertex < graph->vertices; ++vertex) {
        total += state->dependencies[vertex];
        if (state->depths[vertex] != UNREACHED && state->depths[vertex] > 0)
            due += (state->depths[vertex] - 1) * ONE;
    }
    if (most(total, due) - least(total, due) > due >> 12)
        fail("the dependencies add up to %lu, not %lu", total / ONE, due / ONE);
}

void add_betweenness(const struct graph* graph, uint32_t source, uint64_t* centrality) {
    uint64_t* depths = values_make(graph, UNREACHED);
    struct brandes state = {depths, values_make(graph, 0), values_make(graph, 0)};
    /* Nothing depends on the deepest level, and the source does not count. */
    const struct level* level = search_from(graph, source, depths, state.paths);
    while ((level = level->previous) && level->depth > 0)
        sweep(graph, level->vertices, accumulate, &state);
    verify_total(graph, &state);
    for (uint64_t vertex = 0; vertex < graph->vertices; ++vertex)
        centrality[vertex] += state.dependencies[vertex];
    heap_release(depths);
}
