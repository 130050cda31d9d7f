/* The controller's engines as calls that return when their job is done, and its DRAM. */
#pragma once

#include "firmware/abi/ssd_media.h"
#include "firmware/runtime/cpu.h"
#include "firmware/ssd/kernel/core.h"
#include "firmware/ssd/kernel/require.h"

#include <stdbool.h>
#include <stddef.h>

/* The firmware is optimised as a whole, and most functions vanish into their callers. A STAGE stays a function under
 * its own name, for profiles, breakpoints and power.cut_at. All that it calls is inlined, but for other stages and what
 * is RARE. */
#define STAGE __attribute__((noinline, used, flatten))
#define RARE __attribute__((noinline, cold))

extern struct ssd_config config;
extern struct retained* retained;
extern const uint8_t zero_page[SSD_PAGE_SIZE];

void hardware_start(void);

/* For which the power has been on, in the drive's life. */
static inline uint64_t ticks_on(void) {
    return retained->ticks_before + read_time();
}

/* Zeroed, and never given back. Tables are designed so that zero means untouched, and so cost nothing to set up. */
void* dram_reserve(size_t size);

enum ssd_job_status dma_run(const struct ssd_dma_job* job);
/* Updates the job as the controller does. */
enum ssd_job_status flash_run(struct ssd_flash_job* job);
enum ssd_job_status boot_run(const struct ssd_boot_job* job);
/* Overwrites a page of DRAM or of the buffer with zeros. */
void dma_wipe(uintptr_t page);

/* What lies just before a job that is under way. */
struct job_head {
    enum ssd_job_status status;
    struct task* waiter;
};

struct flash_list {
    struct job_head head;
    struct ssd_flash_job jobs[];
};

/* One job, of the list's first descriptors. */
enum ssd_job_status flash_run_list(struct flash_list* list, enum ssd_flash_operation operation, uint32_t count);

static inline enum ssd_job_status status_in_list(const struct ssd_flash_job* read) {
    return read->operation >> SSD_FLASH_STATUS_SHIFT & SSD_FLASH_STATUS_MASK;
}

/* For an SSD_EVENT_JOB. */
void job_finished(uintptr_t job, enum ssd_job_status status);

static inline bool has_volatile_buffer(void) {
    return config.buffer_kind == SSD_BUFFER_VOLATILE;
}

static inline bool has_acm(void) {
    return config.buffer_kind == SSD_BUFFER_ACM;
}

static inline bool acm_status_has(enum ssd_acm_status flag) {
    return read64(SSD_ACM + SSD_ACM_STATUS) & flag;
}
