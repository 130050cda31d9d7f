#include "firmware/ssd/security/security.h"

#include "firmware/abi/opal.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/security/erase.h"
#include "firmware/ssd/security/lock.h"
#include "firmware/ssd/security/media.h"
#include "firmware/ssd/security/opal/locking.h"
#include "firmware/ssd/security/opal/opal.h"
#include "firmware/ssd/security/sanitize.h"

enum { INFORMATION_PROTOCOL = 0 };

/* Every I/O command asks, so the answers are kept ready. */
static enum nvme_status read_refusal = NVME_ACCESS_DENIED, write_refusal = NVME_ACCESS_DENIED;

static enum nvme_status lock_refusal(bool changes_blocks) {
    if (sanitize_refusal() != NVME_SUCCESS)
        return sanitize_refusal();
    return !media_are_open() || locking_refuses(changes_blocks) ? NVME_ACCESS_DENIED : NVME_SUCCESS;
}

RARE void security_review(void) {
    read_refusal = lock_refusal(false) ? lock_refusal(false) : damage_status();
    write_refusal = lock_refusal(true) ? lock_refusal(true) : damage_status();
}

enum nvme_status security_refusal(bool changes_blocks) {
    return changes_blocks ? write_refusal : read_refusal;
}

bool security_is_locked(void) {
    return lock_refusal(true) != NVME_SUCCESS;
}

void security_start(void) {
    key_store_start();
    opal_reset();
    if (!sanitize_resume())
        erase_finish();
    lock_start();
    security_review();
}

enum nvme_status security_wipe(bool secure) {
    const enum nvme_status status = damage_wipe(secure);
    media_load_buffer();
    security_review();
    return status;
}

void security_link_lost(void) {
    io_pause();
    lock_link_lost();
    security_review();
    io_resume();
}

static uint32_t protocol_of(const struct nvme_command* entry) {
    return entry->cdw10 >> 24;
}

/* An operation of the host's lock, or a ComID of Opal's. */
static uint32_t selector_of(const struct nvme_command* entry) {
    return entry->cdw10 >> 8 & 0xffff;
}

/* 8.15.1. The host's lock is let through too: a boot ROM unlocks the drive whatever it is doing, and an owner who has
 * lost the secrets must be able to revert a drive whose sanitize has failed. */
static bool is_allowed_while_sanitizing(const struct nvme_command* entry) {
    const bool has_failed = sanitize_refusal() == NVME_SANITIZE_FAILED;
    const uint8_t log = entry->cdw10;
    switch (entry->opcode) {
    case NVME_DELETE_SQ:
    case NVME_CREATE_SQ:
    case NVME_DELETE_CQ:
    case NVME_CREATE_CQ:
    case NVME_IDENTIFY:
    case NVME_ABORT:
    case NVME_SET_FEATURES:
    case NVME_GET_FEATURES:
    case NVME_ASYNC_EVENT:
        return true;
    case NVME_GET_LOG_PAGE:
        return log == NVME_LOG_ERRORS || log == NVME_LOG_HEALTH || log == NVME_LOG_SANITIZE;
    case NVME_SECURITY_RECEIVE:
        return protocol_of(entry) == SECURITY_PROTOCOL;
    case NVME_SECURITY_SEND:
        return protocol_of(entry) == SECURITY_PROTOCOL &&
               (has_failed || selector_of(entry) == SECURITY_UNLOCK || selector_of(entry) == SECURITY_LOCK);
    case NVME_SANITIZE:
        return has_failed;
    default:
        return false;
    }
}

/* A cryptographic erase takes every namespace, and Opal's owner has a claim on the share. A Format must be refused for
 * either before it discards anything. */
static enum nvme_status format_refusal(const struct nvme_command* entry) {
    if (!has_keys() || (entry->cdw10 & 7 * NVME_FORMAT_ERASE) != NVME_FORMAT_CRYPTO_ERASE)
        return NVME_SUCCESS;
    if (security_state.opal.is_active)
        return NVME_ACCESS_DENIED;
    return nsid_is_valid(entry->nsid) && namespaces_allocated() > 1 ? NVME_INVALID_FORMAT : NVME_SUCCESS;
}

enum nvme_status security_admin_refusal(const struct nvme_command* entry) {
    if (sanitize_refusal() != NVME_SUCCESS && !is_allowed_while_sanitizing(entry))
        return sanitize_refusal();
    return entry->opcode == NVME_FORMAT ? format_refusal(entry) : NVME_SUCCESS;
}

static enum nvme_status send(const struct command* command) {
    if (protocol_of(command->entry) == SECURITY_PROTOCOL)
        return lock_send(command, selector_of(command->entry));
    if (protocol_of(command->entry) == OPAL_PROTOCOL && has_keys())
        return opal_send(command, selector_of(command->entry));
    return NVME_INVALID_FIELD;
}

enum nvme_status security_send(struct command* command) {
    io_pause();
    /* A sanitize may have begun while this waited. */
    const enum nvme_status refusal = security_admin_refusal(command->entry);
    const enum nvme_status status = refusal != NVME_SUCCESS ? refusal : send(command);
    security_review();
    io_resume();
    return status;
}

/* In the form that SPC-4 gives. */
static enum nvme_status list_protocols(const struct command* command) {
    enum { HEADER = 8 };
    uint8_t list[HEADER + 3] = {0}, count = 0;
    list[HEADER + count++] = INFORMATION_PROTOCOL;
    if (has_keys())
        list[HEADER + count++] = OPAL_PROTOCOL;
    list[HEADER + count++] = SECURITY_PROTOCOL;
    list[HEADER - 1] = count;
    return reply_with(command, list, HEADER + count, command->entry->cdw11);
}

enum nvme_status security_receive(struct command* command) {
    const uint32_t protocol = protocol_of(command->entry), selector = selector_of(command->entry);
    if (protocol == SECURITY_PROTOCOL)
        return lock_receive(command, selector);
    if (protocol == OPAL_PROTOCOL && has_keys())
        return opal_receive(command, selector);
    return protocol == INFORMATION_PROTOCOL && selector == 0 ? list_protocols(command) : NVME_INVALID_FIELD;
}

void security_describe(struct nvme_controller_data* data) {
    enum { FIRST_SLOT_IS_READ_ONLY = 1, SLOTS_SHIFT = 1, ANY_GRANULARITY = 0xff };
    enum { ALWAYS_DEALLOCATES = 1 << 29, LEAVES_MEDIA_AS_ERASED = 1 << 30 };
    data->oacs |= NVME_OACS_FIRMWARE;
    data->frmw = SSD_UPDATE_SLOT << SLOTS_SHIFT | FIRST_SLOT_IS_READ_ONLY;
    data->fwug = ANY_GRANULARITY;
    data->sanicap = NVME_SANICAP_BLOCK_ERASE | ALWAYS_DEALLOCATES | LEAVES_MEDIA_AS_ERASED;
    if (has_keys()) {
        data->sanicap |= NVME_SANICAP_CRYPTO_ERASE;
        data->fna |= NVME_FNA_CRYPTO_ERASE;
    }
}

enum nvme_status security_erase_keys(void) {
    erase_replace_share();
    return erase_finish() ? NVME_SUCCESS : NVME_WRITE_FAULT;
}
