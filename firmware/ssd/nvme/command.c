#include "firmware/ssd/nvme/command.h"

#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/logs.h"

#include <string.h>

static struct nvme_command entries[SSD_MAX_COMMAND_SLOTS];
static struct command commands[SSD_MAX_COMMAND_SLOTS];

void commands_start(void) {
    for (uint32_t slot = 0; slot < config.command_slots; ++slot)
        commands[slot] = (struct command){.entry = &entries[slot], .slot = slot};
    write64(SSD_FRONT_END + SSD_FRONT_SLOTS, (uintptr_t)entries);
}

STAGE static void command_task(void* argument) {
    struct command* command = *(struct command**)argument;
    task_set_owner(command->slot + 1);
    enum nvme_status status = NVME_INVALID_FIELD; /* There are no fused operations, and only I/O may have an SGL. */
    if (command->queue != 0 && (command->entry->flags & ~NVME_FLAG_SGL) == 0)
        status = io_execute(command);
    else if (command->entry->flags == 0)
        status = admin_execute(command);
    if (status != COMMAND_KEPT)
        command_complete(command, status);
}

STAGE void command_arrived(uint32_t slot, uint16_t queue) {
    struct command* command = &commands[slot];
    command->queue = queue;
    command->active = true;
    command->stop = NVME_SUCCESS;
    command->result = 0;
    task_spawn(NULL, command_task, &command, sizeof(struct command*));
}

void command_complete(struct command* command, enum nvme_status status) {
    struct ssd_completion completion = {command->result, status, command->slot};
    const bool stopped = status == NVME_ABORT_REQUESTED || status == NVME_ABORTED_BY_SQ_DELETION;
    if (status != NVME_SUCCESS) {
        if (!stopped) {
            completion.status |= NVME_STATUS_MORE | NVME_STATUS_DO_NOT_RETRY;
            logs_record_error(command, completion.status);
        }
        command->bad_block = 0;
    }
    uint64_t bits;
    memcpy(&bits, &completion, sizeof bits);
    write64(SSD_FRONT_END + SSD_FRONT_COMPLETE, bits);
    command->active = false;
    command->status = status;
    wake_all(&command->watchers);
}

struct command* command_find(uint16_t queue, uint16_t id) {
    for (struct command* command = commands; command < commands + config.command_slots; ++command)
        if (command->active && command->queue == queue && command->entry->id == id)
            return command;
    return NULL;
}

void commands_stop(uint16_t queue, enum nvme_status status) {
    while (read64(SSD_FRONT_END + SSD_FRONT_BUSY + queue * sizeof(uint64_t)) > 0) {
        for (struct command* command = commands; command < commands + config.command_slots; ++command) {
            if (command->active && command->queue == queue) {
                command->stop = status;
                events_withdraw(command);
            }
        }
        sleep_briefly();
    }
}
