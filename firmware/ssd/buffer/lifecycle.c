/* The buffer as a whole: starting it at power-on, opening it when the drive is unlocked, emptying and closing it. */
#include "firmware/ssd/buffer/background.h"
#include "firmware/ssd/buffer/drain.h"
#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/buffer/scrub.h"
#include "firmware/ssd/kernel/activity.h"

static void start_shard(void) {
    this_shard()->writers.available = config.buffer_writers;
    slots_start_shard();
    drain_start_shard();
    task_spawn(NULL, background_task, NULL, 0);
}

void buffer_start(void) {
    activity_start();
    buffer_policy_select();
    slots_start();
    shards_start(start_shard);
}

static enum nvme_status open_shard(const void* unused) {
    (void)unused;
    drain_enable(true);
    background_wake();
    return NVME_SUCCESS;
}

static bool load(void) {
    return slots_load() && shards_do(open_shard, NULL) == NVME_SUCCESS;
}

bool buffer_open(void) {
    activity_restart_idle_timer();
    if (!load())
        return false;
    ftl_maintain();
    if (slots_are_shared_evenly())
        return true;
    buffer_drain_all();
    buffer_close();
    return load();
}

static enum nvme_status drain_shard(const void* unused) {
    (void)unused;
    const uint32_t all = this_shard()->slots.count;
    const enum nvme_status status = drain_claim(all);
    if (status == NVME_SUCCESS)
        drain_unclaim(all);
    return status;
}

enum nvme_status buffer_drain_all(void) {
    return shards_do(drain_shard, NULL);
}

static enum nvme_status scrub_shard(const void* unused) {
    (void)unused;
    scrub_all();
    return NVME_SUCCESS;
}

void buffer_scrub_all(void) {
    shards_do(scrub_shard, NULL);
}

static enum nvme_status empty_shard(const void* unused) {
    drain_shard(unused);
    if (scrub_is_wanted())
        scrub_all();
    return list_is_empty(&this_shard()->slots.by_use) ? NVME_SUCCESS : NVME_WRITE_FAULT;
}

bool buffer_empty(void) {
    return shards_do(empty_shard, NULL) == NVME_SUCCESS;
}

static enum nvme_status close_shard(const void* unused) {
    (void)unused;
    drain_enable(false);
    scrub_wait();
    return NVME_SUCCESS;
}

void buffer_close(void) {
    shards_do(close_shard, NULL);
}
