#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/buffer/slots.h"
#include "firmware/ssd/buffer/transfer.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/nvme/record.h"
#include "firmware/ssd/security/security.h"

#include <string.h>

static bool locked = true;
static enum nvme_status refusal = NVME_ACCESS_DENIED;

static bool has_keys(void) {
    return buffer_policy_encryption() != SSD_ENCRYPT_NEVER;
}

static bool is_lockable(void) {
    return has_keys() || has_acm();
}

static bool is_provisioned(void) {
    return record.enrolled && !(has_acm() && acm_status_has(SSD_ACM_FACTORY));
}

bool security_is_locked(void) {
    return locked;
}

enum nvme_status security_refusal(bool changes_blocks) {
    (void)changes_blocks;
    return refusal;
}

enum nvme_status security_admin_refusal(const struct nvme_command* entry) {
    (void)entry;
    return NVME_SUCCESS;
}

void security_describe(struct nvme_controller_data* data) {
    data->frmw = 3;
}

enum nvme_status security_erase_keys(void) {
    return NVME_INVALID_FIELD;
}

/* A damaged drive is unlocked all the same, so that its owner can format it. */
static void unlock(void) {
    if (!damage_status() && !buffer_open())
        damage_report("buffer: hold-up energy ran out, and the loss cannot be recorded", NVME_ACCESS_DENIED);
    if (!damage_status()) {
        print_line("buffer: slots in use %u%s", buffer_slots_in_use(),
                   buffer_has_lost_data() ? "; hold-up energy ran out, and sectors were lost" : "");
        namespaces_sweep();
    }
    locked = false;
    refusal = damage_status();
}

enum nvme_status security_wipe(bool secure) {
    const enum nvme_status status = damage_wipe(secure);
    unlock();
    return status;
}

void security_start(void) {
    if (is_lockable())
        print_line(is_provisioned() ? "locked" : "locked, with no owner yet");
    else
        unlock();
}

static void tell_acm(enum ssd_acm_command command) {
    write64(SSD_ACM + SSD_ACM_COMMAND, command);
    while (acm_status_has(SSD_ACM_BUSY))
        sleep_briefly();
}

static void lock(void) {
    locked = true;
    refusal = NVME_ACCESS_DENIED;
    buffer_close();
    write64(SSD_AES + SSD_AES_FORGET, 1);
    if (has_acm())
        tell_acm(SSD_ACM_LOCK);
}

void security_link_lost(void) {
    if (!is_lockable())
        return;
    io_pause();
    lock();
    print_line("link lost: locked");
    io_resume();
}

/* Steers the message's next code into the access-control memory. A drive without one skips it. */
static enum nvme_status use_code(struct prp_walk* message, enum ssd_acm_command command) {
    struct host_span skipped;
    if (!has_acm())
        return prp_take(message, SECURITY_CODE_SIZE, &skipped);
    const enum nvme_status status = prp_fetch(message, SSD_ACM + SSD_ACM_CODE, SECURITY_CODE_SIZE);
    if (status != NVME_SUCCESS)
        return status;
    tell_acm(command);
    return acm_status_has(SSD_ACM_MATCHED) ? NVME_SUCCESS : NVME_ACCESS_DENIED;
}

static enum nvme_status replace_code(struct prp_walk* message) {
    const enum nvme_status status = use_code(message, SSD_ACM_CHANGE);
    return status == NVME_SUCCESS && has_acm() && acm_status_has(SSD_ACM_REFUSED) ? NVME_INVALID_FIELD : status;
}

/* A key's check is the start of a sector of zeros, encrypted under a tweak that no real sector has. */
static enum nvme_status check_key(uint8_t slot, bool enrol) {
    const struct ssd_dma_job job = {.source = (uintptr_t)zero_page,
                                    .destination = (uintptr_t)task_page(),
                                    .sector = UINT64_MAX,
                                    .length = SSD_SECTOR_SIZE,
                                    .cipher = SSD_CIPHER_ENCRYPT,
                                    .key_slot = slot};
    const enum nvme_status status = status_of_dma(dma_run(&job));
    if (enrol)
        memcpy(record.key_checks[slot], task_page(), sizeof *record.key_checks);
    return memcmp(record.key_checks[slot], task_page(), sizeof *record.key_checks) == 0 ? status : NVME_ACCESS_DENIED;
}

/* With a wrong key, buffered data would drain as noise, so the keys are checked before anything else uses them. A
 * drive that has lost its checks takes any: it serves nothing until it has been wiped. */
static enum nvme_status present(struct prp_walk* message, bool enrol) {
    enum nvme_status status = use_code(message, SSD_ACM_PRESENT);
    if (status == NVME_SUCCESS)
        status = prp_fetch(message, SSD_AES + SSD_AES_KEYS, SECURITY_KEY_SLOTS * SECURITY_KEY_SIZE);
    for (uint8_t slot = 0; status == NVME_SUCCESS && has_keys() && slot < SECURITY_KEY_SLOTS; ++slot)
        status = check_key(slot, enrol || !record_knows_keys());
    if (status == NVME_SUCCESS)
        unlock();
    return status;
}

/* A cut at any step leaves the drive unprovisioned, and the factory's code in place. */
static enum nvme_status provision(struct prp_walk* message) {
    if (has_acm() && !acm_status_has(SSD_ACM_FACTORY)) /* A revert was cut short. */
        tell_acm(SSD_ACM_ERASE);
    enum nvme_status status = present(message, true);
    if (status == NVME_SUCCESS)
        status = damage_status() ? security_wipe(false) : buffer_discard(0, ftl_host_pages());
    if (status != NVME_SUCCESS)
        return status;
    record.enrolled = true;
    if (!record_save())
        return NVME_WRITE_FAULT;
    return replace_code(message);
}

static enum nvme_status change_code(struct prp_walk* message) {
    const enum nvme_status status = present(message, false);
    return status == NVME_SUCCESS ? replace_code(message) : status;
}

/* The way out when the secrets are lost. It needs none, and so gives nothing back. */
static enum nvme_status revert(void) {
    const bool was_enrolled = record.enrolled;
    record.enrolled = false;
    if (damage_status() ? damage_wipe(false) != NVME_SUCCESS : !record_save()) {
        record.enrolled = was_enrolled;
        return NVME_WRITE_FAULT;
    }
    if (has_acm())
        tell_acm(SSD_ACM_ERASE);
    return ftl_trim(0, ftl_host_pages()) ? NVME_SUCCESS : NVME_WRITE_FAULT;
}

static enum nvme_status operate(const struct command* command, enum security_operation operation) {
    struct prp_walk message;
    const bool has_message = operation <= SECURITY_CHANGE_CODE;
    enum nvme_status status = has_message ? prp_begin(&message, command, command->entry->cdw11) : NVME_SUCCESS;
    if (status != NVME_SUCCESS)
        return status;
    if (has_message && is_provisioned() == (operation == SECURITY_PROVISION))
        return NVME_COMMAND_SEQUENCE_ERROR;

    /* Any of these may end with the drive locked, and then it cannot drain. */
    if (operation == SECURITY_LOCK || has_volatile_buffer())
        buffer_empty();
    lock();
    if (operation == SECURITY_PROVISION)
        status = provision(&message);
    else if (operation == SECURITY_UNLOCK)
        status = present(&message, false);
    else if (operation == SECURITY_CHANGE_CODE)
        status = change_code(&message);
    else if (operation == SECURITY_REVERT)
        status = revert();
    if (status != NVME_SUCCESS)
        lock();
    return status;
}

static void report(enum security_operation operation, enum nvme_status status) {
    static const char* const names[] = {[SECURITY_PROVISION] = "provision",
                                        [SECURITY_UNLOCK] = "unlock",
                                        [SECURITY_CHANGE_CODE] = "change of code",
                                        [SECURITY_LOCK] = "lock",
                                        [SECURITY_REVERT] = "revert"};
    const char* state = locked ? "locked" : "unlocked";
    if (status == NVME_SUCCESS)
        print_line("%s: %s", names[operation], state);
    else
        print_line("%s refused with status %#x: %s", names[operation], status, state);
}

static uint32_t protocol_of(const struct command* command) {
    return command->entry->cdw10 >> 24;
}

static uint32_t operation_of(const struct command* command) {
    return command->entry->cdw10 >> 8 & 0xffff;
}

enum nvme_status security_send(struct command* command) {
    const uint32_t operation = operation_of(command), length = command->entry->cdw11;
    if (protocol_of(command) != SECURITY_PROTOCOL || !is_lockable() || operation == SECURITY_STATUS ||
        operation > SECURITY_REVERT || (operation == SECURITY_CHANGE_CODE && !has_acm()) ||
        (operation <= SECURITY_CHANGE_CODE && (length < sizeof(struct security_message) || length > NVME_PAGE_SIZE)))
        return NVME_INVALID_FIELD;
    io_pause();
    const enum nvme_status status = operate(command, operation);
    report(operation, status);
    io_resume();
    return status;
}

enum nvme_status security_receive(struct command* command) {
    /* Protocol 0 lists the protocols, in the form that SPC-4 gives. */
    static const uint8_t protocols[] = {[7] = 2, [8] = 0, [9] = SECURITY_PROTOCOL};
    if (operation_of(command) != SECURITY_STATUS)
        return NVME_INVALID_FIELD;
    if (protocol_of(command) == 0)
        return reply_with(command, protocols, sizeof protocols, command->entry->cdw11);
    if (protocol_of(command) != SECURITY_PROTOCOL)
        return NVME_INVALID_FIELD;
    const struct security_status status = {
        .lockable = is_lockable(),
        .provisioned = is_provisioned(),
        .locked = locked,
        .tries_left = has_acm() ? read64(SSD_ACM + SSD_ACM_STATUS) >> SSD_ACM_TRIES_SHIFT : UINT8_MAX,
    };
    return reply_with(command, &status, sizeof status, command->entry->cdw11);
}
