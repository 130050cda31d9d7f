#include "firmware/ssd/buffer/shard.h"

struct shard shards[SSD_MAX_CORES];
uint32_t shard_count;

static uint32_t first_core;

uint32_t buffer_visit(uint32_t page) {
    return first_core == MAIN_CORE ? MAIN_CORE : task_move(first_core + shard_of(page));
}

void shards_start(void (*start)(void)) {
    first_core = config.cores > 1 ? MAIN_CORE + 1 : MAIN_CORE;
    shard_count = least(config.cores - first_core, most(config.buffer_slots / config.pages_per_word_line, 1));
    for (uint32_t index = 0; index < shard_count; ++index) {
        const uint32_t home = task_move(first_core + index);
        shards[index].index = index;
        this_core()->shard = &shards[index];
        start();
        task_move(home);
    }
}

struct errand {
    enum nvme_status (*action)(const void* argument);
    const void* argument;
    enum nvme_status* status;
    uint32_t core;
};

static void run_errand(void* argument) {
    const struct errand* errand = argument;
    const uint32_t home = task_move(errand->core);
    const enum nvme_status status = errand->action(errand->argument);
    task_move(home);
    if (status != NVME_SUCCESS)
        *errand->status = status;
}

RARE enum nvme_status shards_do(enum nvme_status (*action)(const void* argument), const void* argument) {
    enum nvme_status status = NVME_SUCCESS;
    struct group others = {0};
    struct errand errand = {action, argument, &status, first_core};
    for (; errand.core + 1 < first_core + shard_count; ++errand.core)
        task_spawn(&others, run_errand, &errand, sizeof errand);
    run_errand(&errand);
    group_wait(&others, 0);
    return status;
}
