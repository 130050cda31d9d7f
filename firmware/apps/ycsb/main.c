/* ycsb-STORE: the core workloads A, B and C of the Yahoo! Cloud Serving Benchmark, on a real store under Linux. See
 * docs/storage-programs.md. */
#include "firmware/apps/common/command.h"
#include "firmware/apps/common/random.h"
#include "firmware/apps/common/zipfian.h"
#include "firmware/apps/ycsb/store.h"

#include <err.h>
#include <errno.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_THREADS = 64 };

static struct parameter records = {"RECORDS", .positional = true, .least = 1, .most = UINT32_MAX};
static struct parameter operations = {"OPERATIONS", .positional = true, .least = 1, .most = UINT32_MAX};
static struct parameter reads = {"reads", .most = 100, .value = 50};
static struct parameter warm_up = {"warmup", .most = UINT32_MAX};
static struct parameter threads = {"threads", .least = 1, .most = MOST_THREADS, .value = 4};
static struct parameter seed = {"seed", .most = UINT64_MAX, .value = 1};
static struct parameter local = {"local", .most = 1};

static struct session* sessions[MOST_THREADS];

/* An operation follows from its number alone. Returns whether it was a read. */
static bool operate(struct session* session, uint64_t number) {
    const uint64_t draws = random_at(seed.value, number);
    const struct key key = key_of(scrambled_zipfian(random_at(draws, 0), records.value));
    if (multiply_high(random_at(draws, 1), 100) < reads.value) {
        struct record record;
        store_read(session, &key, &record);
        record_verify(&key, &record);
        return true;
    }
    const unsigned index = multiply_high(random_at(draws, 2), FIELDS);
    const struct field field = field_make(&key, index, random_at(draws, 3));
    store_update(session, &key, index, &field);
    return false;
}

/* As in YCSB, each thread has an equal share. Returns how many were reads. */
static uint64_t operate_in_parallel(uint64_t first, uint64_t count) {
    uint64_t read = 0;
#pragma omp parallel for num_threads(threads.value) schedule(static) reduction(+ : read)
    for (uint64_t number = first; number < first + count; ++number)
        read += operate(sessions[omp_get_thread_num()], number);
    return read;
}

/* A thread for each core, by turns, beside the process that serves it. A short run otherwise depends on where the
 * kernel happens to put them. The store's other threads stay free. */
static void pin_threads(void) {
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
#pragma omp parallel num_threads(threads.value)
    {
        cpu_set_t own;
        CPU_ZERO(&own);
        CPU_SET(omp_get_thread_num() % cores, &own);
        const pid_t server = local.value ? store_server_of(sessions[omp_get_thread_num()]) : 0;
        if (sched_setaffinity(0, sizeof own, &own) != 0 || (server && sched_setaffinity(server, sizeof own, &own) != 0))
            err(1, "pinning a thread");
    }
}

/* Outside Coffer's guest there is nothing to tell. */
static void mark(const char* word) {
    FILE* device = access("/dev/coffer-mark", F_OK) == 0 ? fopen("/dev/coffer-mark", "w") : NULL;
    if (device && (fprintf(device, "%s\n", word) < 0 || fclose(device) != 0))
        err(1, "/dev/coffer-mark");
}

static void run(void) {
    for (uint64_t thread = 0; thread < threads.value; ++thread)
        sessions[thread] = store_connect();
    pin_threads();
    operate_in_parallel(0, warm_up.value);
    sync();

    mark("begin");
    const double began = omp_get_wtime();
    const uint64_t read = operate_in_parallel(warm_up.value, operations.value);
    const double answered = omp_get_wtime();
    sync();
    const double written = omp_get_wtime();
    mark("end");

    printf("%lu reads, %lu updates\nanswered in %.0f us\nwritten back in %.0f us\n", read, operations.value - read,
           1e6 * (answered - began), 1e6 * (written - began));
    for (uint64_t thread = 0; thread < threads.value; ++thread)
        store_disconnect(sessions[thread]);
}

static void load(void) {
    store_load(records.value);
}

int main(int argc, char** argv) {
    static const struct command commands[] = {
        {"load", load, {&records}},
        {"run", run, {&records, &operations, &reads, &warm_up, &threads, &seed, &local}},
        {0},
    };
    const struct command* command = command_parse(program_invocation_short_name, commands, argc, argv);
    if (command)
        command->body();
    return command ? 0 : 2;
}
