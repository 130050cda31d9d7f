/* The algorithms. Each gives a value for each vertex, and neither those nor the vertices that a sweep visits depend on
 * how the threads interleave. A result is the first block that its kernel takes from the heap. */
#pragma once

#include "firmware/apps/storage/graph/sweep.h"

#define UNREACHED UINT64_MAX

/* The fewest edges on a path from the source. */
uint64_t* breadth_first_search(const struct graph* graph, uint32_t source);
/* The least weight of a path from the source, by delta-stepping. */
uint64_t* shortest_paths(const struct graph* graph, uint32_t source, uint64_t delta);
/* The lowest vertex of each one's component. */
uint64_t* connected_components(const struct graph* graph);

/* These two read all the arcs again, and fail unless the result is right. */
void verify_distances(const struct graph* graph, uint32_t source, bool weighted, const uint64_t* distances);
void verify_components(const struct graph* graph, const uint64_t* lowest);

/* The last two work in fixed point, and fail unless their results add up to what they must. */
enum { RANK_PLACES = 56, CENTRALITY_PLACES = 32 };

uint64_t* pagerank(const struct graph* graph, unsigned iterations);
/* Adds the source's dependency on each vertex to that vertex's centrality. */
void add_betweenness(const struct graph* graph, uint32_t source, uint64_t* centrality);
