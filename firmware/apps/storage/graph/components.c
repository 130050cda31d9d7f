/* Union-find without locks, in one pass over the arcs. A parent is always lower than its child, so a tree's root is its
 * lowest vertex, in whatever order the trees were joined. */
#include "firmware/apps/storage/graph/search.h"
#include "firmware/apps/storage/library/threads.h"
#include "firmware/runtime/cpu.h"

/* Halves the path on the way. Any ancestor will do as a parent, so it does not matter whose store comes last. */
static uint64_t root_of(uint64_t* parents, uint64_t vertex) {
    for (;;) {
        const uint64_t parent = __atomic_load_n(&parents[vertex], __ATOMIC_RELAXED);
        const uint64_t grandparent = __atomic_load_n(&parents[parent], __ATOMIC_RELAXED);
        if (parent == grandparent)
            return parent;
        __atomic_store_n(&parents[vertex], grandparent, __ATOMIC_RELAXED);
        vertex = grandparent;
    }
}

static void join(uint64_t* parents, uint64_t a, uint64_t b) {
    while ((a = root_of(parents, a)) != (b = root_of(parents, b))) {
        uint64_t higher = most(a, b);
        if (__atomic_compare_exchange_n(&parents[higher], &higher, least(a, b), true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return;
    }
}

static void join_neighbours(struct reader* reader, uint32_t vertex, void* parents) {
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);)
        if (arcs.target < vertex)
            join(parents, vertex, arcs.target);
}

uint64_t* connected_components(const struct graph* graph) {
    uint64_t* parents = heap_take(graph->vertices * sizeof *parents, "the components");
    for (uint64_t vertex = 0; vertex < graph->vertices; ++vertex)
        parents[vertex] = vertex;
    sweep(graph, NULL, join_neighbours, parents);
    for (uint64_t vertex = 0; vertex < graph->vertices; ++vertex)
        parents[vertex] = parents[parents[vertex]];
    return parents;
}

struct claim {
    const uint64_t *lowest, *depths;
};

static void verify_component(struct reader* reader, uint32_t vertex, void* context) {
    const struct claim claim = *(const struct claim*)context;
    const uint64_t lowest = claim.lowest[vertex];
    bool right = lowest <= vertex && claim.depths[vertex] != UNREACHED;
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);)
        right &= claim.lowest[arcs.target] == lowest;
    if (!right)
        fail("vertex %u does not belong to component %lu", vertex, lowest);
}

/* No edge may join two components, and a search from their lowest vertices must reach all. */
void verify_components(const struct graph* graph, const uint64_t* lowest) {
    uint64_t* roots = set_make(graph);
    for (uint64_t vertex = 0; vertex < graph->vertices; ++vertex)
        if (lowest[vertex] == vertex)
            set_add(roots, vertex);
    uint64_t* depths = values_make(graph, UNREACHED);
    search(graph, roots, depths, NULL);
    sweep(graph, NULL, verify_component, &(struct claim){lowest, depths});
}
