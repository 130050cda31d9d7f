#include "firmware/ssd/security/lock.h"

#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/nvme/record.h"
#include "firmware/ssd/security/media.h"
#include "firmware/ssd/security/opal/opal.h"
#include "firmware/ssd/security/security.h"

#include <string.h>

static bool locked = true;

static bool is_lockable(void) {
    return has_keys() || has_acm();
}

static bool is_provisioned(void) {
    return record.enrolled && !(has_acm() && acm_status_has(SSD_ACM_FACTORY));
}

bool lock_is_open(void) {
    return !locked;
}

void lock_start(void) {
    if (is_lockable())
        print_line(is_provisioned() ? "locked" : "locked, with no owner yet");
    else
        locked = !media_open_as_stored();
}

/* The engine forgets the drive's share with the keys, so Opal's lock shuts too. */
static void lock(void) {
    locked = true;
    media_close();
    write64(SSD_AES + SSD_AES_FORGET, 1);
    opal_reset();
}

void lock_link_lost(void) {
    if (!is_lockable())
        return;
    lock();
    print_line("link lost: locked");
}

static enum nvme_status skip_code(struct prp_walk* message) {
    struct host_span skipped;
    return prp_take(message, SECURITY_CODE_SIZE, &skipped);
}

/* Steers the message's next code into the access-control memory. */
static enum nvme_status use_code(struct prp_walk* message, enum ssd_acm_command command) {
    const enum nvme_status status = prp_fetch(message, SSD_ACM + SSD_ACM_CODE, SECURITY_CODE_SIZE);
    if (status != NVME_SUCCESS)
        return status;
    acm_command(command);
    if (!acm_status_has(SSD_ACM_MATCHED))
        return NVME_ACCESS_DENIED;
    if (acm_status_has(SSD_ACM_REFUSED))
        return NVME_INVALID_FIELD;
    media_set_code_owner(CODE_OF_HOST);
    return NVME_SUCCESS;
}

/* Where the code may be the drive's own, `media_open` presents that. */
static enum nvme_status present_code(struct prp_walk* message) {
    if (!has_acm() || security_state.code_owner == CODE_OF_DRIVE)
        return skip_code(message);
    const enum nvme_status status = use_code(message, SSD_ACM_PRESENT);
    return status == NVME_ACCESS_DENIED && security_state.code_owner == CODE_OF_EITHER ? NVME_SUCCESS : status;
}

static enum nvme_status replace_code(struct prp_walk* message) {
    if (!has_acm())
        return NVME_SUCCESS;
    if (security_state.code_owner == CODE_OF_DRIVE)
        media_set_code_owner(CODE_OF_EITHER);
    return use_code(message, SSD_ACM_CHANGE);
}

static enum nvme_status check_key(uint8_t slot, bool enrol) {
    uint8_t check[sizeof *record.key_checks];
    const enum nvme_status status = media_key_check(slot, check);
    if (enrol)
        memcpy(record.key_checks[slot], check, sizeof check);
    return memcmp(record.key_checks[slot], check, sizeof check) == 0 ? status : NVME_ACCESS_DENIED;
}

/* With a wrong key, buffered data would drain as noise, so the keys are checked before anything else uses them. A
 * drive that has lost its checks takes any: it serves nothing until it has been wiped. */
static enum nvme_status present(struct prp_walk* message, bool enrol) {
    enum nvme_status status = present_code(message);
    if (status == NVME_SUCCESS)
        status = prp_fetch(message, SSD_AES + SSD_AES_KEYS, SECURITY_KEY_SLOTS * SECURITY_KEY_SIZE);
    for (uint8_t slot = 0; status == NVME_SUCCESS && has_keys() && slot < SECURITY_KEY_SLOTS; ++slot)
        status = check_key(slot, enrol || !record_knows_keys());
    if (status == NVME_SUCCESS && !security_state.opal.read_lock_enabled && !media_open_as_stored())
        status = NVME_ACCESS_DENIED;
    locked = status != NVME_SUCCESS;
    return status;
}

/* Returns the key store to the factory's state, except that a drive never goes back to having no share. */
static void forget_owner(void) {
    struct key_store store = {.state = {.has_share = security_state.has_share || config.own_key,
                                        .must_discard = security_state.must_discard,
                                        .must_purge = security_state.must_purge}};
    if (store.state.has_share)
        draw_random(store.secrets.share, sizeof store.secrets.share);
    key_store_commit(&store);
    opal_reset();
}

/* A cut at any step leaves the drive unprovisioned, and the factory's code in place. */
static enum nvme_status provision(struct prp_walk* message) {
    if (has_acm() && !acm_status_has(SSD_ACM_FACTORY)) /* A revert was cut short. */
        acm_command(SSD_ACM_ERASE);
    forget_owner();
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
    forget_owner();
    if (has_acm())
        acm_command(SSD_ACM_ERASE);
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
    if (operation == SECURITY_CHANGE_CODE && security_state.opal.is_active)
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
    const char* state = locked ? "locked" : media_are_open() ? "unlocked" : "still locked by Opal";
    if (status == NVME_SUCCESS)
        print_line("%s: %s", names[operation], state);
    else
        print_line("%s refused with status %#x: %s", names[operation], status, state);
}

enum nvme_status lock_send(const struct command* command, uint32_t operation) {
    const uint32_t length = command->entry->cdw11;
    if (!is_lockable() || operation == SECURITY_STATUS || operation > SECURITY_REVERT ||
        (operation == SECURITY_CHANGE_CODE && !has_acm()) ||
        (operation <= SECURITY_CHANGE_CODE && (length < sizeof(struct security_message) || length > NVME_PAGE_SIZE)))
        return NVME_INVALID_FIELD;
    const enum nvme_status status = operate(command, operation);
    report(operation, status);
    return status;
}

enum nvme_status lock_receive(const struct command* command, uint32_t operation) {
    if (operation != SECURITY_STATUS)
        return NVME_INVALID_FIELD;
    const struct security_status status = {
        .lockable = is_lockable(),
        .provisioned = is_provisioned(),
        .locked = locked,
        .tries_left = has_acm() ? read64(SSD_ACM + SSD_ACM_STATUS) >> SSD_ACM_TRIES_SHIFT : UINT8_MAX,
    };
    return reply_with(command, &status, sizeof status, command->entry->cdw11);
}
