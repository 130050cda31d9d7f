/* fio's six patterns, as its psync engine issues them with direct=1 and norandommap. Each job is a thread with its own
 * share of the space and one request in flight. As in fio, nothing looks at what is read. The jobs are pinned to the
 * harts in turn, as a short run would otherwise measure where the scheduler first put them. */
#include "firmware/apps/common/random.h"
#include "firmware/linux/commands.h"

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_JOBS = 64 };

static struct {
    const char* path;
    int file;
    bool random, reads, writes;
    uint64_t block_size, blocks, warm_up, requests, seed; /* of each job */
    pthread_barrier_t warm;
} plan;

static void* job(void* argument) {
    const uint64_t index = (uintptr_t)argument;
    cpu_set_t own = {0};
    CPU_SET(index % sysconf(_SC_NPROCESSORS_ONLN), &own);
    must(sched_setaffinity(0, sizeof own, &own), "the job's hart");

    const uint64_t seed = plan.seed * MOST_JOBS + index;
    uint64_t* buffer = allocate(plan.block_size);
    for (size_t word = 0; word < plan.block_size / sizeof *buffer; ++word)
        buffer[word] = random_at(~seed, word);

    for (uint64_t done = 0; done < plan.warm_up + plan.requests; ++done) {
        if (done == plan.warm_up)
            pthread_barrier_wait(&plan.warm);
        const uint64_t block = (plan.random ? random_at(seed, 2 * done) : done) % plan.blocks;
        const off_t offset = (index * plan.blocks + block) * plan.block_size;
        const bool reads = plan.reads && (!plan.writes || random_at(seed, 2 * done + 1) >> 63);
        const long moved = reads ? pread(plan.file, buffer, plan.block_size, offset)
                                 : pwrite(plan.file, buffer, plan.block_size, offset);
        if ((uint64_t)must(moved, plan.path) != plan.block_size)
            errx(1, "%s: it ends at offset %ld", plan.path, offset + moved);
    }
    return NULL;
}

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000UL + now.tv_nsec;
}

void command_pattern(char** words) {
    plan.path = words[0];
    plan.random = strncmp(words[1], "rand", 4) == 0;
    const char* kind = words[1] + (plan.random ? 4 : 0);
    plan.reads = strcmp(kind, "read") == 0 || strcmp(kind, "rw") == 0;
    plan.writes = strcmp(kind, "write") == 0 || strcmp(kind, "rw") == 0;
    if (!plan.reads && !plan.writes)
        errx(2, "'%s' is none of read, write, rw, randread, randwrite and randrw", words[1]);

    const uint64_t jobs = option(words, "jobs", 1), size = option(words, "size", 16 << 20);
    const uint64_t requests = option(words, "requests", 1024);
    plan.block_size = option(words, "bs", PAGE);
    if (jobs == 0 || jobs > MOST_JOBS || plan.block_size == 0 || size / jobs < plan.block_size || requests < jobs)
        errx(2, "there must be 1 to %d jobs, and a block and a request for each", MOST_JOBS);
    plan.blocks = size / jobs / plan.block_size;
    plan.requests = requests / jobs;
    plan.warm_up = option(words, "warmup", 0) / jobs;
    plan.seed = option(words, "seed", 1);
    plan.file = must(open(plan.path, O_RDWR | O_DIRECT), plan.path);

    pthread_t threads[MOST_JOBS];
    pthread_barrier_init(&plan.warm, NULL, jobs + 1);
    for (uintptr_t index = 0; index < jobs; ++index)
        if (pthread_create(&threads[index], NULL, job, (void*)index) != 0)
            errx(1, "job %lu cannot be started", index);
    pthread_barrier_wait(&plan.warm);
    const uint64_t start = now_ns();
    for (uint64_t index = 0; index < jobs; ++index)
        pthread_join(threads[index], NULL);
    printf("%lu requests in %lu ns\n", plan.requests * jobs, now_ns() - start);
}
