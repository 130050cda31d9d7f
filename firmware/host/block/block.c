#include "firmware/host/block/block.h"

#include "firmware/host/block/drives.h"
#include "firmware/host/block/io.h"
#include "firmware/host/block/task.h"
#include "firmware/host/machine.h"
#include "firmware/host/nvme_driver.h"

enum { POLL_TICKS = BOARD_TIMEBASE_HZ / 100000 };

static const struct layer* layer;

/* Without a layer: requests that the driver has, and whose end their own hart looks out for. */
static struct watch {
    _Alignas(BOARD_CACHE_LINE) volatile uint32_t count;
    struct job jobs[AGENT_QUEUE_DEPTH];
} watches[BOARD_MAX_HARTS];

static void collect_watched(void) {
    struct watch* watch = &watches[read_mhartid()];
    for (uint32_t index = 0; index < watch->count;) {
        if (!__atomic_load_n(&watch->jobs[index].request->finished, __ATOMIC_ACQUIRE)) {
            ++index;
            continue;
        }
        const struct job job = watch->jobs[index];
        interrupts_mask();
        watch->jobs[index] = watch->jobs[--watch->count];
        interrupts_unmask();
        job.done(job.request);
    }
}

static void serve(struct job job) {
    struct request* request = job.request;
    request->status = drives_serve(request);
    const bool has_written = request->kind == REQUEST_IO && request->command.opcode == NVME_WRITE && !request->status;
    const uint32_t drive = request->drive, nsid = request->command.nsid;
    task_unlock();
    request->finished = true;
    if (job.done)
        job.done(request);
    task_lock();
    if (has_written)
        drives_after_write(drive, nsid);
}

/* Waiting for the lock takes interrupts, each of which leads here again. So it is taken only for real work. */
static void run_tasks(void) {
    if (!task_is_due() && !io_is_due())
        return;
    task_lock();
    do
        io_reap();
    while (task_step(serve));
    task_unlock();
}

void block_start(void) {
    const enum block_layer chosen = read64(BOARD_INVENTORY + INVENTORY_BLOCK_LAYER);
    if (chosen == BLOCK_LAYER_NONE)
        return;
    layer = chosen == BLOCK_LAYER_CRYPT ? &crypt_layer : &integrity_layer;
    interrupts_defer(run_tasks);
}

void block_submit(struct request* request, void (*done)(struct request*)) {
    if (layer && drives_want(request))
        task_post((struct job){request, done});
    else
        nvme_submit(request, done);
}

void block_submit_here(struct request* request, void (*done)(struct request*)) {
    if (layer) {
        task_post((struct job){request, done});
    } else {
        struct watch* watch = &watches[read_mhartid()];
        watch->jobs[watch->count++] = (struct job){request, done};
        interrupts_defer(collect_watched);
        nvme_submit(request, NULL);
    }
}

enum nvme_status block_execute(struct request* request) {
    if (!layer || !drives_want(request))
        return nvme_execute(request);
    interrupts_mask();
    request->finished = false;
    task_post((struct job){request, NULL});
    wake_hart(read_mhartid());
    SLEEP_UNTIL(__atomic_load_n(&request->finished, __ATOMIC_ACQUIRE));
    return request->status;
}

static enum nvme_status tell_layer(enum request_kind kind, uint32_t drive) {
    struct request request = {.kind = kind, .drive = drive};
    return layer ? block_execute(&request) : NVME_SUCCESS;
}

void block_abort(void) {
    io_set_stopped(true);
}

__attribute__((cold, noinline)) const char* block_connect(uint32_t harts) {
    const uint32_t drives = read64(BOARD_INVENTORY + INVENTORY_DRIVES);
    const char* error = NULL;
    block_abort();
    while (io_is_in_driver())
        sleep_ticks(POLL_TICKS);
    /* One drive's failure must not leave the others' commands waiting, or their volumes closed. */
    for (uint32_t drive = 0; drive < drives; ++drive) {
        const char* problem = nvme_connect(drive, harts);
        error = error ? error : problem;
    }
    /* No interrupt has told this hart's deferred work of what the reset ended. */
    wake_hart(0);
    while (!tasks_are_idle())
        sleep_ticks(POLL_TICKS);
    if (layer)
        drives_prepare(layer, drives);
    io_set_stopped(false);
    for (uint32_t drive = 0; drive < drives; ++drive) {
        const enum nvme_status status = tell_layer(REQUEST_CONNECT, drive);
        if (status && !error)
            error =
                status == NVME_INSUFFICIENT_CAPACITY
                    ? "the first namespace is too small for the block layer's journal and tags"
                : status == NVME_INVALID_FORMAT
                    ? "the block layer needs blocks of 512 bytes; set ssd.lba_size=512, or format the drive without the layer"
                    : "the drive does not identify its namespaces";
    }
    return error;
}

__attribute__((cold, noinline)) const char* block_shut_down(void) {
    const char* error = NULL;
    for (uint32_t drive = 0; !error && drive < read64(BOARD_INVENTORY + INVENTORY_DRIVES); ++drive) {
        tell_layer(REQUEST_SHUT_DOWN, drive);
        error = nvme_shut_down(drive);
    }
    return error;
}
