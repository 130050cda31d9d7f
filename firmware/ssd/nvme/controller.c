#include "firmware/ssd/nvme/controller.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/queues.h"
#include "firmware/ssd/nvme/record.h"
#include "firmware/ssd/nvme/self_test.h"
#include "firmware/ssd/nvme/vendor.h"
#include "firmware/ssd/security/security.h"
#include "firmware/ssd/security/update.h"

static uint32_t notices;
static struct waiters noticed;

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
    vendor_check_entries();
    buffer_start();
    features_reset();
    ftl_health_changed = logs_review_health;
    const bool has_map = ftl_mount() && !retained->wiping;
    const bool has_record = record_load(has_map);
    features_restore();
    const bool has_namespaces = namespaces_start();
    if (!has_map || !has_record || !has_namespaces)
        damage_report(retained->wiping ? "a wipe was cut short"
                      : !has_map       ? "the stored map is damaged"
                      : !has_record    ? "the drive's record is damaged"
                                       : "the table of namespaces is damaged",
                      NVME_UNRECOVERED_READ_ERROR);
    ++retained->counts.power_cycles;
    print_line("power cycle %lu%s%s", retained->counts.power_cycles, record.running ? ", after an unsafe shutdown" : "",
               collect_worn_out() ? "; worn out, read-only" : "");
    retained->counts.unsafe_shutdowns += record.running;
    record.running = false;
    security_start();
    self_test_start();
}

static void enable(uint32_t configuration) {
    const bool supported = !(configuration & (NVME_CC_COMMAND_SET | NVME_CC_PAGE_SIZE | NVME_CC_ARBITRATION));
    if (!supported || !queues_create_admin()) {
        print_line("controller not enabled: %s",
                   supported ? "the admin queues are not valid" : "CC asks for what it does not support");
        set_status(NVME_CSTS_FATAL);
        return;
    }
    if (!record.running && !damage_status()) {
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
    self_test_reset();
    update_reset();
    print_line("controller reset");
    set_status(0);
}

/* A shutdown that leaves data in a volatile buffer, for want of keys or of good flash, must not pass for complete. */
static void shut_down(void) {
    set_status(status() | NVME_CSTS_SHUTTING_DOWN);
    bool safe = true;
    self_test_reset();
    io_pause();
    if (!damage_status()) {
        safe = buffer_empty() || !has_volatile_buffer();
        ftl_checkpoint();
        record.running = !safe;
        record_save();
    }
    io_resume();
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
        if (raised & SSD_NOTICE_LINK_LOST)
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
