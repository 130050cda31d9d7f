#include "firmware/ssd/nvme/controller.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/queues.h"
#include "firmware/ssd/nvme/record.h"
#include "firmware/ssd/nvme/security.h"

static uint32_t notices;
static struct waiters noticed;
static bool mounted;

void controller_notice(uint32_t raised) {
    notices |= raised;
    wake_all(&noticed);
}

static uint32_t status(void) {
    return read32(SSD_FRONT_END + SSD_FRONT_CSTS);
}

static void set_status(uint32_t value) {
    write32(SSD_FRONT_END + SSD_FRONT_CSTS, value);
}

static void mount(void) {
    buffer_start();
    features_reset();
    ftl_health_changed = logs_review_health;
    const char* damaged = !ftl_mount()          ? "the stored map"
                          : !record_load()      ? "the drive's record"
                          : !namespaces_start() ? "the table of namespaces"
                                                : NULL;
    mounted = !damaged;
    if (!mounted) {
        print_line("fatal: %s is damaged", damaged);
        return;
    }
    ++record.power_cycles;
    print_line("power cycle %lu%s%s", record.power_cycles, record.running ? ", after an unsafe shutdown" : "",
               collect_worn_out() ? "; worn out, read-only" : "");
    record.unsafe_shutdowns += record.running;
    record.running = false;
    security_start();
}

static void enable(uint32_t configuration) {
    const bool supported = !(configuration & (NVME_CC_COMMAND_SET | NVME_CC_PAGE_SIZE | NVME_CC_ARBITRATION));
    if (!mounted || !supported || !queues_create_admin()) {
        print_line("controller not enabled: %s", !mounted     ? "the drive is not mounted"
                                                 : !supported ? "CC asks for what it does not support"
                                                              : "the admin queues are not valid");
        set_status(NVME_CSTS_FATAL);
        return;
    }
    if (!record.running) {
        record.running = true;
        record_save();
    }
    print_line("controller enabled");
    set_status(NVME_CSTS_READY);
}

/* Ready stays set until no command can touch the host's memory any more. The lock is left as it is. */
static void reset(void) {
    for (uint32_t queue = 0; queue < SSD_QUEUE_PAIRS; ++queue)
        commands_stop(queue, NVME_ABORTED_BY_SQ_DELETION);
    queues_forget();
    features_reset();
    events_reset();
    logs_reset();
    print_line("controller reset");
    set_status(0);
}

/* A shutdown that leaves data in a volatile buffer, for want of keys or of good flash, must not pass for complete. */
static void shut_down(void) {
    set_status(status() | NVME_CSTS_SHUTTING_DOWN);
    bool safe = true;
    if (mounted) {
        io_pause();
        safe = buffer_empty() || config.buffer_kind != SSD_BUFFER_VOLATILE;
        ftl_checkpoint();
        record.running = !safe;
        record_save();
        io_resume();
    }
    print_line(safe ? "shut down" : "shutdown failed: data are left in the volatile buffer");
    set_status(safe ? (status() & ~NVME_CSTS_SHUTDOWN) | NVME_CSTS_SHUT_DOWN : status() | NVME_CSTS_FATAL);
}

static void report_doorbell(uint8_t information) {
    logs_record_error(NULL, NVME_INVALID_FIELD);
    events_raise(EVENT_ERROR, information);
}

void controller_task(void* argument) {
    (void)argument;
    mount();
    for (;;) {
        while (!notices)
            wait_on(&noticed);
        const uint32_t raised = notices;
        notices = 0;

        if (raised & SSD_NOTICE_BAD_DOORBELL)
            report_doorbell(EVENT_BAD_DOORBELL);
        if (raised & SSD_NOTICE_BAD_DOORBELL_VALUE)
            report_doorbell(EVENT_BAD_DOORBELL_VALUE);
        if (raised & SSD_NOTICE_RESET)
            reset();
        if ((raised & SSD_NOTICE_LINK_LOST) && mounted)
            security_link_lost();
        if (notices & SSD_NOTICE_RESET) /* It came meanwhile, and would undo an enable that the host has seen. */
            continue;

        const uint32_t configuration = read32(SSD_FRONT_END + SSD_FRONT_CC);
        if ((configuration & NVME_CC_ENABLE) && !(status() & (NVME_CSTS_READY | NVME_CSTS_FATAL)))
            enable(configuration);
        if ((configuration & NVME_CC_SHUTDOWN) && !(status() & NVME_CSTS_SHUTDOWN))
            shut_down();
    }
}
