/* Delta-stepping in rounds. A round relaxes the arcs of the pending vertices in the lowest bucket of distances, from
 * the distances that they had when it began. */
#include "firmware/apps/storage/graph/kernels.h"
#include "firmware/apps/storage/library/threads.h"
#include "firmware/runtime/cpu.h"

struct stepping {
    uint64_t* distances;
    uint64_t* pending; /* the set of vertices that have come nearer since their arcs were relaxed */
    uint64_t* chosen;  /* this round's set */
    uint64_t* starts;  /* and their distances */
};

static void relax(struct reader* reader, uint32_t vertex, void* context) {
    const struct stepping stepping = *(const struct stepping*)context;
    const uint64_t start = stepping.starts[vertex];
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);) {
        uint64_t* distance = &stepping.distances[arcs.target];
        const uint64_t offer = start + arcs.weight;
        for (uint64_t known = __atomic_load_n(distance, __ATOMIC_RELAXED); offer < known;) {
            if (__atomic_compare_exchange_n(distance, &known, offer, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
                set_add(stepping.pending, arcs.target);
                break;
            }
        }
    }
}

/* Moves the pending vertices that are nearer than the limit into the round. Returns the distance of the nearest of all
 * that were pending. */
static uint64_t choose(const struct graph* graph, const struct stepping* stepping, uint64_t limit) {
    uint64_t nearest = UNREACHED;
    for (uint64_t word = 0; word < graph->vertices / WORD_VERTICES; ++word) {
        uint64_t chosen = 0;
        for (uint64_t left = stepping->pending[word]; left; left &= left - 1) {
            const uint32_t vertex = word * WORD_VERTICES + __builtin_ctzl(left);
            const uint64_t distance = stepping->distances[vertex];
            nearest = least(nearest, distance);
            if (distance < limit) {
                chosen |= left & -left;
                stepping->starts[vertex] = distance;
            }
        }
        stepping->chosen[word] = chosen;
        stepping->pending[word] ^= chosen;
    }
    return nearest;
}

uint64_t* shortest_paths(const struct graph* graph, uint32_t source, uint64_t delta) {
    uint64_t* distances = values_make(graph, UNREACHED);
    struct stepping stepping = {distances, set_make(graph), set_make(graph), values_make(graph, 0)};
    distances[source] = 0;
    set_add(stepping.pending, source);
    for (uint64_t limit = delta, nearest; (nearest = choose(graph, &stepping, limit)) != UNREACHED;) {
        if (nearest < limit)
            sweep(graph, stepping.chosen, relax, &stepping);
        else
            limit = (nearest / delta + 1) * delta;
    }
    return distances;
}

struct claim {
    uint32_t source;
    bool weighted;
    const uint64_t* distances;
};

/* With positive weights, only the true distances are each the least that a neighbour offers. */
static void verify_distance(struct reader* reader, uint32_t vertex, void* context) {
    const struct claim claim = *(const struct claim*)context;
    uint64_t best = vertex == claim.source ? 0 : UNREACHED;
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);)
        if (claim.distances[arcs.target] != UNREACHED)
            best = least(best, claim.distances[arcs.target] + (claim.weighted ? arcs.weight : 1));
    if (claim.distances[vertex] != best)
        fail("vertex %u has the distance %ld, but its neighbours give %ld", vertex, claim.distances[vertex], best);
}

void verify_distances(const struct graph* graph, uint32_t source, bool weighted, const uint64_t* distances) {
    sweep(graph, NULL, verify_distance, &(struct claim){source, weighted, distances});
}
