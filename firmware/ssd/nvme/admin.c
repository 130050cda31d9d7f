/* The admin command set (5): which handler takes each command, and the one that belongs to no larger topic. */
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/identify.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/manage.h"
#include "firmware/ssd/nvme/queues.h"
#include "firmware/ssd/security/security.h"
#include "firmware/ssd/security/sanitize.h"
#include "firmware/ssd/security/update.h"

/* An I/O command stops before its next page, and an event request at once. Other admin commands run to their end. */
static enum nvme_status abort_command(struct command* command) {
    enum { NOT_ABORTED = 1 };
    static uint32_t aborting;
    if (aborting == ABORT_LIMIT)
        return NVME_ABORT_LIMIT_EXCEEDED;
    command->result = NOT_ABORTED;
    struct command* victim = command_find(command->entry->cdw10 & 0xffff, command->entry->cdw10 >> 16);
    if (!victim || victim->stop || (victim->queue == 0 && victim->entry->opcode != NVME_ASYNC_EVENT))
        return NVME_SUCCESS;

    victim->stop = NVME_ABORT_REQUESTED;
    events_withdraw(victim);
    ++aborting;
    if (victim->active)
        wait_on(&victim->watchers);
    --aborting;
    if (victim->status == NVME_ABORT_REQUESTED)
        command->result = 0;
    return NVME_SUCCESS;
}

/* A weak reference, since link-time optimisation would inline a weak definition even where a variant has its own. */
#pragma weak vendor_execute

STAGE enum nvme_status admin_execute(struct command* command) {
    static enum nvme_status (*const handlers[UINT8_MAX + 1])(struct command*) = {
        [NVME_DELETE_SQ] = queues_delete_submission,
        [NVME_CREATE_SQ] = queues_create,
        [NVME_GET_LOG_PAGE] = logs_get,
        [NVME_DELETE_CQ] = queues_delete_completion,
        [NVME_CREATE_CQ] = queues_create,
        [NVME_IDENTIFY] = identify,
        [NVME_ABORT] = abort_command,
        [NVME_SET_FEATURES] = features_set,
        [NVME_GET_FEATURES] = features_get,
        [NVME_ASYNC_EVENT] = events_request,
        [NVME_NAMESPACE_MANAGEMENT] = manage_namespace,
        [NVME_FIRMWARE_COMMIT] = update_commit,
        [NVME_FIRMWARE_DOWNLOAD] = update_download,
        [NVME_NAMESPACE_ATTACHMENT] = manage_attachment,
        [NVME_FORMAT] = manage_format,
        [NVME_SECURITY_SEND] = security_send,
        [NVME_SECURITY_RECEIVE] = security_receive,
        [NVME_SANITIZE] = sanitize_command,
    };
    const enum nvme_status refusal = security_admin_refusal(command->entry);
    if (refusal != NVME_SUCCESS)
        return refusal;
    const uint8_t opcode = command->entry->opcode;
    enum nvme_status (*const handler)(struct command*) = handlers[opcode] ? handlers[opcode] : vendor_execute;
    const enum nvme_status status = handler ? handler(command) : NVME_INVALID_OPCODE;
    task_check_stack();
    return status;
}
