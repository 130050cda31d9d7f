#include "firmware/ssd/kernel/hardware.h"

#include "firmware/ssd/kernel/task.h"

struct ssd_config config;
const uint8_t zero_page[SSD_PAGE_SIZE];

extern char image_end[];
static uintptr_t unreserved = (uintptr_t)image_end;

/* Lives on the stack of the task that waits for it. */
struct pending {
    union {
        struct ssd_dma_job dma;
        struct ssd_flash_job flash;
    } job;
    enum ssd_job_status status;
    struct waiters owner;
};

void hardware_start(void) {
    for (size_t offset = 0; offset < sizeof config; ++offset)
        ((uint8_t*)&config)[offset] = read8(SSD_SYSTEM + SSD_SYSTEM_CONFIG + offset);
}

void* dram_reserve(size_t size) {
    const uintptr_t start = unreserved;
    unreserved += (size + 15) & ~15UL;
    REQUIRE(unreserved <= SSD_DRAM + config.dram_size);
    return (void*)start;
}

static enum ssd_job_status run(uintptr_t engine, struct pending* pending) {
    pending->owner = (struct waiters){0};
    write64(engine + SSD_ENGINE_SUBMIT, task_owner() << SSD_SUBMIT_OWNER_SHIFT | (uintptr_t)pending);
    wait_on(&pending->owner);
    return pending->status;
}

enum ssd_job_status dma_run(const struct ssd_dma_job* job) {
    struct pending pending;
    pending.job.dma = *job;
    return run(SSD_DMA, &pending);
}

enum ssd_job_status flash_run(struct ssd_flash_job* job) {
    struct pending pending;
    pending.job.flash = *job;
    const enum ssd_job_status status = run(SSD_FLASH, &pending);
    *job = pending.job.flash;
    return status;
}

void job_finished(uintptr_t job, enum ssd_job_status status) {
    struct pending* pending = (struct pending*)job;
    pending->status = status;
    wake_all(&pending->owner);
}
