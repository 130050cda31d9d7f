/* The SSD's firmware. From the host down:
 *
 *   nvme/    commands, queues and the lock
 *   buffer/  the write buffer, and the path that sectors take through the cipher
 *   ftl/     pages on flash: the map, the log, collection and recovery
 *   kernel/  tasks, the hardware's engines, and print_line
 *
 * Each command, drain and collection is a task that reads as straight-line code. The core sleeps when all of them wait.
 */
#include "firmware/ssd/kernel/hardware.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/kernel/task.h"
#include "firmware/ssd/nvme/command.h"
#include "firmware/ssd/nvme/controller.h"

static void dispatch(uint64_t event) {
    const uint8_t detail = event >> SSD_EVENT_DETAIL_SHIFT;
    const uint64_t value = event & SSD_EVENT_VALUE_MASK;
    switch (event >> SSD_EVENT_KIND_SHIFT) {
    case SSD_EVENT_JOB:
        job_finished(value, detail);
        break;
    case SSD_EVENT_COMMAND:
        command_arrived(value, detail);
        break;
    case SSD_EVENT_NOTICES:
        controller_notice(value);
        break;
    }
}

void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    (void)hart, (void)device_tree, (void)next_stage;
    hardware_start();
    print_line("boot: %u blocks of %u pages, %u buffer slots", config.planes * config.blocks_per_plane,
               config.pages_per_block, config.buffer_slots);
    commands_start();
    task_spawn(NULL, controller_task, NULL, 0);

    /* Interrupts stay masked in mstatus: they only end the wait. */
    csr_write(mie, MIP_EXTERNAL | MIP_TIMER);
    for (;;) {
        tasks_run();
        wait_for_interrupt();
        const uint64_t pending = read_mip();
        if (pending & MIP_EXTERNAL)
            dispatch(read64(SSD_SYSTEM + SSD_SYSTEM_EVENT));
        if (pending & MIP_TIMER)
            wake_sleepers();
    }
}
