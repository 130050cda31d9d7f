/* Breadth-first search, top down and a level at a time, for the kernels that build on it. */
#pragma once

#include "firmware/apps/storage/graph/kernels.h"

struct level {
    const struct level* previous;
    uint64_t depth;
    uint64_t* vertices;
};

/* Searches from a set of vertices, and returns the deepest level. The depths must start as UNREACHED. Unless `paths` is
 * NULL, it gets the number of shortest paths to each vertex that is reached. */
const struct level* search(const struct graph* graph, uint64_t* sources, uint64_t* depths, uint64_t* paths);
const struct level* search_from(const struct graph* graph, uint32_t source, uint64_t* depths, uint64_t* paths);
