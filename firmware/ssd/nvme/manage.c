#include "firmware/ssd/nvme/manage.h"

#include "firmware/abi/nvme_data.h"
#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/identify.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/nvme/self_test.h"
#include "firmware/ssd/security/security.h"

enum { ERASE_SETTINGS = 7 << 9 };

static enum nvme_status run_alone(enum nvme_status (*action)(struct command*), struct command* command) {
    io_pause();
    const bool may_wipe = command->entry->opcode == NVME_FORMAT && !security_is_locked();
    enum nvme_status status = security_admin_refusal(command->entry); /* The answer may have changed meanwhile. */
    if (status == NVME_SUCCESS)
        status = security_refusal(true) && !may_wipe ? security_refusal(true) : action(command);
    io_resume();
    return status;
}

static uint32_t selection_of(const struct command* command) {
    return command->entry->cdw10 & 0xf;
}

static enum nvme_status check_one_or_all(uint32_t nsid, enum namespace_state state) {
    return nsid == NVME_ALL_NAMESPACES ? NVME_SUCCESS : namespace_check(nsid, state);
}

static enum nvme_status attach_or_detach(struct command* command) {
    const uint32_t nsid = command->entry->nsid;
    const bool attaches = selection_of(command) == NVME_NAMESPACE_ATTACH;
    struct nvme_controller_list* list = task_page();
    enum nvme_status status = namespace_check(nsid, NAMESPACE_ALLOCATED);
    if (status == NVME_SUCCESS) /* There is one controller, so the first entry decides. */
        status = receive_into(command, list, offsetof(struct nvme_controller_list, ids[1]));
    if (status != NVME_SUCCESS)
        return status;
    if (list->count != 1 || list->ids[0] != CONTROLLER_ID)
        return NVME_INVALID_CONTROLLER_LIST;
    if (attaches == (namespace_of(nsid)->state == NAMESPACE_ATTACHED))
        return attaches ? NVME_ALREADY_ATTACHED : NVME_NOT_ATTACHED;
    return namespace_attach(nsid, attaches);
}

enum nvme_status manage_attachment(struct command* command) {
    if (selection_of(command) > NVME_NAMESPACE_DETACH)
        return NVME_INVALID_FIELD;
    return run_alone(attach_or_detach, command);
}

static enum nvme_status create(struct command* command) {
    enum { PROTECTION_TYPE = 7, SHARED = 1 };
    struct nvme_namespace_data* wanted = task_page();
    enum nvme_status status = receive_into(command, wanted, sizeof *wanted);
    if (status != NVME_SUCCESS)
        return status;
    const uint32_t lba_format = wanted->flbas & NVME_FORMAT_INDEX_MASK;
    if (lba_format >= NVME_LBA_FORMATS || (wanted->dps & PROTECTION_TYPE))
        return NVME_INVALID_FORMAT;
    if (wanted->nsze == 0 || wanted->ncap > wanted->nsze || (wanted->nmic & SHARED))
        return NVME_INVALID_FIELD;
    if (wanted->ncap < wanted->nsze)
        return NVME_NO_THIN_PROVISIONING;
    features_forget_deleted();
    return namespace_create(wanted->nsze, lba_format, &command->result);
}

static enum nvme_status delete_namespaces(struct command* command) {
    const enum nvme_status status = check_one_or_all(command->entry->nsid, NAMESPACE_ALLOCATED);
    return status == NVME_SUCCESS ? namespace_delete(command->entry->nsid) : status;
}

enum nvme_status manage_namespace(struct command* command) {
    if (selection_of(command) > NVME_NAMESPACE_DELETE)
        return NVME_INVALID_FIELD;
    return run_alone(selection_of(command) == NVME_NAMESPACE_CREATE ? create : delete_namespaces, command);
}

/* A damaged drive can only be wiped whole, and must not pass zeros off as the contents of another namespace. */
static enum nvme_status empty(uint32_t nsid, bool secure) {
    if (collect_worn_out())
        return NVME_WRITE_FAULT;
    if (!damage_status())
        return namespace_empty(nsid);
    return nsid == NVME_ALL_NAMESPACES || namespaces_allocated() == 1 ? security_wipe(secure) : NVME_INVALID_FORMAT;
}

/* All namespaces share the keys, so a cryptographic erase takes them all. */
static enum nvme_status format(struct command* command) {
    const uint32_t nsid = command->entry->nsid, erase = command->entry->cdw10 & ERASE_SETTINGS;
    const uint32_t lba_format = command->entry->cdw10 & NVME_FORMAT_INDEX_MASK;
    enum nvme_status status = check_one_or_all(nsid, NAMESPACE_ATTACHED);
    if (status != NVME_SUCCESS)
        return status;
    if (!namespace_fits_format(nsid, lba_format))
        return NVME_INVALID_FORMAT;
    self_test_abort(SELF_TEST_ABORTED_BY_FORMAT);
    if (erase == NVME_FORMAT_CRYPTO_ERASE && !damage_status())
        status = buffer_discard(0, ftl_host_pages());
    if (status == NVME_SUCCESS)
        status = empty(nsid, erase != 0);
    if (status == NVME_SUCCESS)
        status = namespace_set_format(nsid, lba_format);
    if (status != NVME_SUCCESS || erase == 0)
        return status;
    buffer_scrub_all();
    if (erase == NVME_FORMAT_CRYPTO_ERASE)
        return security_erase_keys();
    return ftl_purge() ? NVME_SUCCESS : NVME_WRITE_FAULT;
}

enum nvme_status manage_format(struct command* command) {
    enum { PROTECTION_INFORMATION = 7 << 5 };
    const struct nvme_command* entry = command->entry;
    if (!nsid_is_valid(entry->nsid) && entry->nsid != NVME_ALL_NAMESPACES)
        return NVME_INVALID_NAMESPACE;
    if ((entry->cdw10 & NVME_FORMAT_INDEX_MASK) >= NVME_LBA_FORMATS || (entry->cdw10 & PROTECTION_INFORMATION))
        return NVME_INVALID_FORMAT;
    const bool has_keys = buffer_policy_encryption() != SSD_ENCRYPT_NEVER;
    if ((entry->cdw10 & ERASE_SETTINGS) > (has_keys ? NVME_FORMAT_CRYPTO_ERASE : NVME_FORMAT_ERASE))
        return NVME_INVALID_FIELD;
    return run_alone(format, command);
}
