#include "firmware/apps/storage/graph/search.h"

struct step {
    uint64_t depth;
    uint64_t *depths, *paths;
    uint64_t* found;
};

static void mark_source(struct reader* reader, uint32_t vertex, void* depths) {
    (void)reader;
    ((uint64_t*)depths)[vertex] = 0;
}

/* Threads that find a vertex together give it the same depth. A vertex collects its paths from the level before, which
 * no longer changes. */
static void expand(struct reader* reader, uint32_t vertex, void* context) {
    const struct step step = *(const struct step*)context;
    uint64_t paths = step.depth == 0;
    for (struct arcs arcs = arcs_of(reader); arcs_next(&arcs);) {
        const uint64_t depth = __atomic_load_n(&step.depths[arcs.target], __ATOMIC_RELAXED);
        if (depth == UNREACHED) {
            __atomic_store_n(&step.depths[arcs.target], step.depth + 1, __ATOMIC_RELAXED);
            set_add(step.found, arcs.target);
        } else if (step.paths && depth < step.depth) {
            paths += step.paths[arcs.target];
        }
    }
    if (step.paths)
        step.paths[vertex] = paths;
}

const struct level* search(const struct graph* graph, uint64_t* sources, uint64_t* depths, uint64_t* paths) {
    sweep(graph, sources, mark_source, depths);
    const struct level* deepest = NULL;
    for (struct step step = {0, depths, paths, sources}; !set_is_empty(graph, step.found); ++step.depth) {
        struct level* level = heap_take(sizeof *level, "a level");
        *level = (struct level){deepest, step.depth, step.found};
        deepest = level;
        step.found = set_make(graph);
        sweep(graph, level->vertices, expand, &step);
    }
    return deepest;
}

const struct level* search_from(const struct graph* graph, uint32_t source, uint64_t* depths, uint64_t* paths) {
    uint64_t* sources = set_make(graph);
    set_add(sources, source);
    return search(graph, sources, depths, paths);
}

uint64_t* breadth_first_search(const struct graph* graph, uint32_t source) {
    uint64_t* depths = values_make(graph, UNREACHED);
    search_from(graph, source, depths, NULL);
    return depths;
}
