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
#include "firmware/ssd/security/security.h"

enum { ERASE_SETTINGS = 7 << 9 };

static enum nvme_status run_alone(enum nvme_status (*action)(struct command*), struct command* command) {
    io_pause();
    const bool may_wipe = command->entry->opcode == NVME_FORMAT && !security_is_locked();
    const enum nvme_status status = security_refusal(true) && !may_wipe ? security_refusal(true) : action(command);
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
    if (!namespaces_are_managed())
        return NVME_INVALID_OPCODE;
    if (selection_of(command) > NVME_NAMESPACE_DETACH)
        return NVME_INVALID_FIELD;
    return run_alone(attach_or_detach, command);
}

static enum nvme_status create(struct command* command) {
    enum { FORMAT_INDEX = 0xf, PROTECTION_TYPE = 7, SHARED = 1 };
    struct nvme_namespace_data* wanted = task_page();
    enum nvme_status status = receive_into(command, wanted, sizeof *wanted);
    if (status != NVME_SUCCESS)
        return status;
    if ((wanted->flbas & FORMAT_INDEX) || (wanted->dps & PROTECTION_TYPE))
        return NVME_INVALID_FORMAT;
    if (wanted->nsze == 0 || wanted->ncap > wanted->nsze || (wanted->nmic & SHARED))
        return NVME_INVALID_FIELD;
    if (wanted->ncap < wanted->nsze)
        return NVME_NO_THIN_PROVISIONING;
    status = namespace_create(wanted->nsze, &command->result);
    if (status == NVME_SUCCESS)
        features_reset_namespace(command->result);
    return status;
}

static enum nvme_status delete_namespaces(struct command* command) {
    const enum nvme_status status = check_one_or_all(command->entry->nsid, NAMESPACE_ALLOCATED);
    return status == NVME_SUCCESS ? namespace_delete(command->entry->nsid) : status;
}

enum nvme_status manage_namespace(struct command* command) {
    if (!namespaces_are_managed())
        return NVME_INVALID_OPCODE;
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
    enum nvme_status status = check_one_or_all(nsid, NAMESPACE_ATTACHED);
    if (status == NVME_SUCCESS && erase == NVME_FORMAT_CRYPTO_ERASE && !damage_status())
        status = buffer_discard(0, ftl_host_pages());
    if (status == NVME_SUCCESS)
        status = empty(nsid, erase != 0);
    if (status != NVME_SUCCESS || erase == 0)
        return status;
    buffer_scrub_all();
    if (erase == NVME_FORMAT_CRYPTO_ERASE)
        return security_erase_keys();
    return ftl_purge() ? NVME_SUCCESS : NVME_WRITE_FAULT;
}

enum nvme_status manage_format(struct command* command) {
    enum { LAYOUT = 0xef }; /* The layout is the LBA format and protection information. */
    const struct nvme_command* entry = command->entry;
    if (!nsid_is_valid(entry->nsid) && entry->nsid != NVME_ALL_NAMESPACES)
        return NVME_INVALID_NAMESPACE;
    if (entry->cdw10 & LAYOUT)
        return NVME_INVALID_FORMAT;
    const bool has_keys = buffer_policy_encryption() != SSD_ENCRYPT_NEVER;
    if ((entry->cdw10 & ERASE_SETTINGS) > (has_keys ? NVME_FORMAT_CRYPTO_ERASE : NVME_FORMAT_ERASE))
        return NVME_INVALID_FIELD;
    return run_alone(format, command);
}
