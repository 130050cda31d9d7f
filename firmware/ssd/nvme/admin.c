/* The admin command set (5): which handler takes each command, and the two that belong to no larger topic. */
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/identify.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/queues.h"
#include "firmware/ssd/nvme/security.h"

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

static enum nvme_status erase_namespaces(uint32_t nsid, bool securely) {
    if (security_is_locked())
        return NVME_ACCESS_DENIED;
    const bool all = nsid == NVME_ALL_NAMESPACES;
    const enum nvme_status status =
        buffer_discard(all ? 0 : namespace_first_page(nsid), all ? ftl_host_pages() : namespace_first_page(nsid + 1));
    if (status != NVME_SUCCESS || !securely)
        return status;
    buffer_scrub_all();
    return ftl_purge() ? NVME_SUCCESS : NVME_WRITE_FAULT;
}

static enum nvme_status format(struct command* command) {
    enum { LAYOUT = 0xef, ERASE_SETTINGS = 7 << 9 }; /* The layout is the LBA format and protection information. */
    const struct nvme_command* entry = command->entry;
    const uint32_t erase = entry->cdw10 & ERASE_SETTINGS;
    if (!namespace_exists(entry->nsid) && entry->nsid != NVME_ALL_NAMESPACES)
        return NVME_INVALID_NAMESPACE;
    if (entry->cdw10 & LAYOUT)
        return NVME_INVALID_FORMAT;
    if (erase > NVME_FORMAT_ERASE) /* The keys are the host's, so the drive has none to destroy. */
        return NVME_INVALID_FIELD;
    io_pause();
    const enum nvme_status status = erase_namespaces(entry->nsid, erase == NVME_FORMAT_ERASE);
    io_resume();
    return status;
}

__attribute__((weak)) enum nvme_status vendor_execute(struct command* command) {
    (void)command;
    return NVME_INVALID_OPCODE;
}

enum nvme_status admin_execute(struct command* command) {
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
        [NVME_FORMAT] = format,
        [NVME_SECURITY_SEND] = security_send,
        [NVME_SECURITY_RECEIVE] = security_receive,
    };
    const uint8_t opcode = command->entry->opcode;
    return handlers[opcode] ? handlers[opcode](command) : vendor_execute(command);
}
