/* The SSD's firmware. From the host down:
 *
 *   nvme/      commands and queues
 *   security/  the locks, erasing, and updates of this firmware
 *   buffer/    the write buffer, and the path that sectors take through the cipher
 *   ftl/       pages on flash: the map, the log, collection and recovery
 *   kernel/    cores, tasks, the hardware's engines, and print_line
 *
 * Each command, drain and collection is a task that reads as straight-line code. A core sleeps when all of its own
 * wait.
 */
#include "firmware/ssd/kernel/hardware.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/kernel/task.h"
#include "firmware/ssd/nvme/command.h"
#include "firmware/ssd/nvme/controller.h"
#include "firmware/ssd/nvme/pages.h"

static void dispatch(uint64_t event) {
    const uint8_t kind = event >> SSD_EVENT_KIND_SHIFT, detail = event >> SSD_EVENT_DETAIL_SHIFT;
    const uint64_t value = event & SSD_EVENT_VALUE_MASK;
    if (kind == SSD_EVENT_JOB)
        job_finished(value, detail);
    else if (kind == SSD_EVENT_COMMAND)
        command_arrived(value, detail);
    else if (kind == SSD_EVENT_SIGNAL)
        task_wake((struct task*)value);
    else if (kind == SSD_EVENT_NOTICES)
        controller_notice(value);
}

RARE static void dispatch_with_timer(uint64_t event) {
    dispatch(event);
    if (read_mip() & MIP_TIMER)
        wake_sleepers();
}

/* If there is no event, it was the timer that ended the wait. Events that never let up must not starve it. */
STAGE void await_event(void) {
    enum { EVENTS_PER_TIMER_CHECK = 64 };
    struct core* core = this_core();
    wait_for_interrupt();
    const uint64_t event = read64(core->events);
    if (event == 0 || ++core->events_taken % EVENTS_PER_TIMER_CHECK == 0)
        dispatch_with_timer(event);
    else
        dispatch(event);
}

static void start_firmware(void) {
    hardware_start();
    print_line("boot: %u blocks of %u pages, %u buffer slots", config.planes * config.blocks_per_plane,
               config.pages_per_block, config.buffer_slots);
    commands_start();
    pages_start();
    task_spawn(NULL, controller_task, NULL, 0);
}

/* The other cores sleep until a task comes to them. */
void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    (void)device_tree, (void)next_stage;
    core_start(hart);
    if (hart == MAIN_CORE)
        start_firmware();

    /* Interrupts stay masked in mstatus: they only end the wait. */
    csr_write(mie, MIP_EXTERNAL | MIP_TIMER);
    tasks_run();
}
