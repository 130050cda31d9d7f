/* graph: five kernels on a graph that is larger than its page cache. It stands in for the D-Shield paper's runs of the
 * GAP Benchmark Suite; see docs/storage-programs.md. */
#include "firmware/apps/common/random.h"
#include "firmware/apps/storage/graph/generate.h"
#include "firmware/apps/storage/graph/kernels.h"
#include "firmware/apps/storage/library/program.h"
#include "firmware/apps/storage/library/threads.h"

#include <stdio.h>

/* The bounds keep an arc's number within 32 bits, and a centrality within 64. */
static struct parameter scale = {"SCALE", .positional = true, .least = 6, .most = 24};
static struct parameter degree = {"degree", .least = 1, .most = 64, .value = 16};
static struct parameter sources = {"sources", .least = 1, .most = 64, .value = 1};
static struct parameter seed = {"seed", .most = UINT64_MAX, .value = 1};
static struct parameter iterations = {"iterations", .least = 1, .most = 1000, .value = 20};
static struct parameter delta = {"delta", .least = 1, .most = UINT32_MAX, .value = 32};
static struct parameter cache = {"cache", .least = 1, .most = UINT32_MAX};
static struct parameter threads = {"threads", .least = 1, .most = MOST_THREADS, .value = 4};
static struct parameter verify = {"verify", .most = 1, .value = 1};
static struct parameter print = {"print", .most = 1};

static struct graph graph;

static void generate(void) {
    graph_generate(scale.value, degree.value, seed.value);
}

static void open_graph(void) {
    threads_use(threads.value);
    graph = graph_open(cache.value);
}

/* Announces a random vertex that has an edge. */
static uint32_t pick_source(uint64_t number) {
    uint32_t source = multiply_high(random_at(seed.value, number), graph.vertices);
    while (degree_of(&graph, source) == 0)
        source = (source + 1) % graph.vertices;
    printf("source %u\n", source);
    return source;
}

static void report(uint64_t* values) {
    uint64_t digest = 0;
    for (uint64_t vertex = 0; vertex < graph.vertices; ++vertex) {
        digest = hash_word(digest ^ values[vertex]);
        if (print.value)
            printf("%ld\n", values[vertex]);
    }
    printf("digest %016lx\n", digest);
    heap_release(values);
}

static void run_distances(bool weighted) {
    open_graph();
    for (uint64_t number = 0; number < sources.value; ++number) {
        const uint32_t source = pick_source(number);
        uint64_t* distances =
            weighted ? shortest_paths(&graph, source, delta.value) : breadth_first_search(&graph, source);
        if (verify.value)
            verify_distances(&graph, source, weighted, distances);
        report(distances);
    }
}

static void run_bfs(void) {
    run_distances(false);
}

static void run_sssp(void) {
    run_distances(true);
}

static void run_cc(void) {
    open_graph();
    uint64_t* lowest = connected_components(&graph);
    if (verify.value)
        verify_components(&graph, lowest);
    report(lowest);
}

static void run_pagerank(void) {
    open_graph();
    report(pagerank(&graph, iterations.value));
}

static void run_bc(void) {
    open_graph();
    uint64_t* centrality = values_make(&graph, 0);
    for (uint64_t number = 0; number < sources.value; ++number)
        add_betweenness(&graph, pick_source(number), centrality);
    report(centrality);
}

int program_main(int argc, char** argv, const struct services* services) {
    static const struct command commands[] = {
        {"generate", generate, {&scale, &degree, &seed}},
        {"bfs", run_bfs, {&sources, &seed, &verify, &cache, &threads, &print}},
        {"sssp", run_sssp, {&sources, &seed, &delta, &verify, &cache, &threads, &print}},
        {"cc", run_cc, {&verify, &cache, &threads, &print}},
        {"pagerank", run_pagerank, {&iterations, &cache, &threads, &print}},
        {"bc", run_bc, {&sources, &seed, &cache, &threads, &print}},
        {0},
    };
    return command_main("graph", commands, argc, argv, services);
}
