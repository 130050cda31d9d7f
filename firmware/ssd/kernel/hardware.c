#include "firmware/ssd/kernel/hardware.h"

#include "firmware/ssd/kernel/task.h"

struct ssd_config config;
struct retained* retained;
const uint8_t zero_page[SSD_PAGE_SIZE];

extern char image_end[];
static uintptr_t unreserved = (uintptr_t)image_end;

/* Lives on the stack of the task that waits for it. */
struct pending {
    struct job_head head;
    union {
        struct ssd_dma_job dma;
        struct ssd_flash_job flash;
        struct ssd_boot_job boot;
    } job;
};

STAGE void hardware_start(void) {
    for (size_t offset = 0; offset < sizeof config; ++offset)
        ((uint8_t*)&config)[offset] = read8(SSD_SYSTEM + SSD_SYSTEM_CONFIG + offset);
    retained = (struct retained*)(SSD_DRAM + config.dram_size);
}

void* dram_reserve(size_t size) {
    const uintptr_t start = __atomic_fetch_add(&unreserved, (size + 15) & ~15UL, __ATOMIC_RELAXED);
    REQUIRE(start + size <= SSD_DRAM + config.dram_size);
    return (void*)start;
}

static enum ssd_job_status run(uintptr_t engine, struct job_head* head) {
    head->waiter = task_self();
    write64(engine + SSD_ENGINE_SUBMIT,
            this_core()->tag | task_owner() << SSD_SUBMIT_OWNER_SHIFT | (uintptr_t)(head + 1));
    task_block();
    return head->status;
}

enum ssd_job_status dma_run(const struct ssd_dma_job* job) {
    struct pending pending;
    /* Field by field, so that a caller into which this is inlined builds the job in place. */
    pending.job.dma.source = job->source;
    pending.job.dma.destination = job->destination;
    pending.job.dma.host_next = job->host_next;
    pending.job.dma.sector = job->sector;
    pending.job.dma.length = job->length;
    pending.job.dma.route = job->route;
    pending.job.dma.cipher = job->cipher;
    pending.job.dma.key_slot = job->key_slot;
    return run(SSD_DMA, &pending.head);
}

void dma_wipe(uintptr_t page) {
    dma_run(&(struct ssd_dma_job){.source = (uintptr_t)zero_page, .destination = page, .length = SSD_PAGE_SIZE});
}

enum ssd_job_status flash_run(struct ssd_flash_job* job) {
    struct pending pending;
    pending.job.flash = *job;
    const enum ssd_job_status status = run(SSD_FLASH, &pending.head);
    *job = pending.job.flash;
    return status;
}

enum ssd_job_status flash_run_list(struct flash_list* list, enum ssd_flash_operation operation, uint32_t count) {
    list->jobs[0].operation = operation | SSD_FLASH_LIST | count << SSD_FLASH_COUNT_SHIFT;
    return run(SSD_FLASH, &list->head);
}

enum ssd_job_status boot_run(const struct ssd_boot_job* job) {
    struct pending pending = {.job.boot = *job};
    return run(SSD_BOOT, &pending.head);
}

void job_finished(uintptr_t job, enum ssd_job_status status) {
    struct job_head* head = (struct job_head*)job - 1;
    head->status = status;
    task_wake(head->waiter);
}
