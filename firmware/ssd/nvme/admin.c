/* The admin command set (5): which handler takes each command, and the one that belongs to no larger topic. */
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/identify.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/manage.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/queues.h"
#include "firmware/ssd/nvme/self_test.h"
#include "firmware/ssd/security/sanitize.h"
#include "firmware/ssd/security/security.h"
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

/* A sanitize may be over before the self-test has looked. */
static enum nvme_status sanitize(struct command* command) {
    const enum nvme_status status = sanitize_command(command);
    if (status == NVME_SUCCESS && (command->entry->cdw10 & NVME_SANITIZE_ACTION_MASK) != NVME_SANITIZE_EXIT_FAILURE)
        self_test_abort(SELF_TEST_ABORTED_BY_SANITIZE);
    return status;
}

const struct command_kind* admin_kind(uint8_t opcode) {
    static const struct command_kind unknown,
        kinds[UINT8_MAX + 1] = {
            [NVME_DELETE_SQ] = {queues_delete_submission, 0},
            [NVME_CREATE_SQ] = {queues_create, 0},
            [NVME_GET_LOG_PAGE] = {logs_get, 0},
            [NVME_DELETE_CQ] = {queues_delete_completion, 0},
            [NVME_CREATE_CQ] = {queues_create, 0},
            [NVME_IDENTIFY] = {identify, 0},
            [NVME_ABORT] = {abort_command, 0},
            [NVME_SET_FEATURES] = {features_set, 0},
            [NVME_GET_FEATURES] = {features_get, 0},
            [NVME_ASYNC_EVENT] = {events_request, 0},
            [NVME_NAMESPACE_MANAGEMENT] = {manage_namespace, NVME_EFFECT_BLOCKS | NVME_EFFECT_INVENTORY},
            [NVME_FIRMWARE_COMMIT] = {update_commit, 0},
            [NVME_FIRMWARE_DOWNLOAD] = {update_download, 0},
            [NVME_SELF_TEST] = {self_test_command, 0},
            [NVME_NAMESPACE_ATTACHMENT] = {manage_attachment, NVME_EFFECT_INVENTORY},
            [NVME_FORMAT] = {manage_format, NVME_EFFECT_BLOCKS | NVME_EFFECT_NAMESPACE | NVME_EFFECT_ALONE},
            [NVME_SECURITY_SEND] = {security_send, NVME_EFFECT_BLOCKS},
            [NVME_SECURITY_RECEIVE] = {security_receive, 0},
            [NVME_SANITIZE] = {sanitize, NVME_EFFECT_BLOCKS | NVME_EFFECT_ALONE},
        };
    const bool needs_management = kinds[opcode].effects & NVME_EFFECT_INVENTORY;
    return needs_management && !namespaces_are_managed() ? &unknown : &kinds[opcode];
}

/* A weak reference, since link-time optimisation would inline a weak definition even where a variant has its own. */
#pragma weak vendor_execute

STAGE enum nvme_status admin_execute(struct command* command) {
    const enum nvme_status refusal = security_admin_refusal(command->entry);
    if (refusal != NVME_SUCCESS)
        return refusal;
    const struct command_kind* kind = admin_kind(command->entry->opcode);
    enum nvme_status (*const handler)(struct command*) = kind->handler ? kind->handler : vendor_execute;
    const enum nvme_status status = handler ? handler(command) : NVME_INVALID_OPCODE;
    task_check_stack();
    return status;
}
