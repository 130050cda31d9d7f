#include "firmware/ssd/nvme/identify.h"

#include "firmware/abi/nvme_data.h"
#include "firmware/abi/pci.h"
#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/security/security.h"
#include "firmware/ssd/security/update.h"

#include <string.h>

static void describe_controller(struct nvme_controller_data* data) {
    enum { IO_CONTROLLER = 1, LOG_OFFSETS = 1 << 2 };
    enum { FLUSHES_ALL_NAMESPACES = 3 << 1 };
    static const char name[] = "nqn.2014-08.org.nvmexpress:uuid:c0ffe400-0000-4000-8000-000000000000";
    data->vid = data->ssvid = PCI_VENDOR_COFFER;
    put_text(data->sn, sizeof data->sn, "COFFER0001");
    put_text(data->mn, sizeof data->mn, "Coffer SSD");
    memcpy(data->fr, firmware_revision, sizeof data->fr);
    memcpy(data->subnqn, name, sizeof name);
    data->sn[9] += config.serial;
    data->subnqn[sizeof name - 2] += config.serial;
    data->mdts = MAX_TRANSFER_SHIFT;
    data->cntlid = CONTROLLER_ID;
    data->ver = NVME_VERSION;
    data->cntrltype = IO_CONTROLLER;
    data->oacs = NVME_OACS_SECURITY | NVME_OACS_FORMAT;
    data->acl = ABORT_LIMIT - 1;
    data->aerl = EVENT_REQUEST_LIMIT - 1;
    data->lpa = LOG_OFFSETS;
    data->elpe = ERROR_LOG_ENTRIES - 1;
    data->wctemp = TEMPERATURE_WARNING;
    data->cctemp = TEMPERATURE_CRITICAL;
    data->sqes = 0x66;
    data->cqes = 0x44;
    data->nn = last_nsid();
    data->oncs = NVME_ONCS_DATASET_MANAGEMENT | NVME_ONCS_WRITE_ZEROES;
    data->vwc = FLUSHES_ALL_NAMESPACES | has_volatile_buffer();
    data->buffer_kind = config.buffer_kind;
    data->encryption = buffer_policy_encryption();
    security_describe(data);
    if (namespaces_are_managed()) {
        data->oacs |= NVME_OACS_NAMESPACES;
        data->tnvmcap.low = (uint64_t)ftl_host_pages() * SSD_PAGE_SIZE;
        data->unvmcap.low = (uint64_t)namespaces_unallocated_pages() * SSD_PAGE_SIZE;
    }
}

static void describe_any_namespace(struct nvme_namespace_data* data) {
    enum { PREFERRED_SIZES = 1 << 4, DEALLOCATED_READS_ZEROS = 1 << 0, WRITE_ZEROES_DEALLOCATES = 1 << 3 };
    data->nsfeat = PREFERRED_SIZES;
    data->dlfeat = DEALLOCATED_READS_ZEROS | WRITE_ZEROES_DEALLOCATES;
    data->npwg = data->npwa = data->npdg = data->npda = data->nows = SSD_SECTORS_PER_PAGE - 1;
    data->lbaf[0].lbads = __builtin_ctz(NVME_BLOCK_SIZE);
}

/* The page stays zeros for a namespace that has not come as far as `state`. */
static enum nvme_status describe_namespace(struct nvme_namespace_data* data, uint32_t nsid,
                                           enum namespace_state state) {
    if (!nsid_is_valid(nsid))
        return NVME_INVALID_NAMESPACE;
    if (namespace_of(nsid)->state >= state) {
        describe_any_namespace(data);
        data->nsze = data->ncap = data->nuse = namespace_of(nsid)->blocks;
        if (namespaces_are_managed())
            data->nvmcap.low = (uint64_t)namespace_pages(nsid) * SSD_PAGE_SIZE;
    }
    return NVME_SUCCESS;
}

static enum nvme_status list_namespaces(uint32_t* list, uint32_t after, enum namespace_state state) {
    if (after >= NVME_ALL_NAMESPACES - 1)
        return NVME_INVALID_NAMESPACE;
    for (uint32_t nsid = after + 1; nsid <= last_nsid(); ++nsid)
        if (namespace_of(nsid)->state >= state)
            *list++ = nsid;
    return NVME_SUCCESS;
}

static enum nvme_status list_identifiers(uint8_t* list, uint32_t nsid) {
    enum { UUID = 3, UUID_SIZE = 16 };
    static const uint8_t start[16] = {UUID, UUID_SIZE, [4] = 0xc0, 0xff, 0xe4, [10] = 0x40, [12] = 0x80};
    const enum nvme_status status = namespace_check(nsid, NAMESPACE_ATTACHED);
    if (status == NVME_SUCCESS) {
        const uint32_t end = __builtin_bswap32(namespace_of(nsid)->serial);
        memcpy(list, start, sizeof start);
        list[sizeof start - 1] = config.serial;
        memcpy(list + sizeof start, &end, sizeof end);
    }
    return status;
}

static void list_controllers(struct nvme_controller_list* list, uint16_t from) {
    if (from <= CONTROLLER_ID)
        list->ids[list->count++] = CONTROLLER_ID;
}

static enum nvme_status list_attached_controllers(struct nvme_controller_list* list, uint16_t from, uint32_t nsid) {
    const enum nvme_status status = namespace_check(nsid, NAMESPACE_ALLOCATED);
    if (status == NVME_SUCCESS && namespace_of(nsid)->state == NAMESPACE_ATTACHED)
        list_controllers(list, from);
    return status;
}

static enum nvme_status describe(void* page, uint8_t what, uint32_t nsid, uint16_t controller) {
    if (what >= NVME_IDENTIFY_ALLOCATED_NAMESPACES && !namespaces_are_managed())
        return NVME_INVALID_FIELD;
    switch (what) {
    case NVME_IDENTIFY_CONTROLLER:
        describe_controller(page);
        return NVME_SUCCESS;
    case NVME_IDENTIFY_NAMESPACE:
        if (nsid != NVME_ALL_NAMESPACES || !namespaces_are_managed())
            return describe_namespace(page, nsid, NAMESPACE_ATTACHED);
        describe_any_namespace(page);
        return NVME_SUCCESS;
    case NVME_IDENTIFY_ACTIVE_NAMESPACES:
        return list_namespaces(page, nsid, NAMESPACE_ATTACHED);
    case NVME_IDENTIFY_DESCRIPTORS:
        return list_identifiers(page, nsid);
    case NVME_IDENTIFY_ALLOCATED_NAMESPACES:
        return list_namespaces(page, nsid, NAMESPACE_ALLOCATED);
    case NVME_IDENTIFY_ALLOCATED_NAMESPACE:
        return describe_namespace(page, nsid, NAMESPACE_ALLOCATED);
    case NVME_IDENTIFY_ATTACHED_CONTROLLERS:
        return list_attached_controllers(page, controller, nsid);
    case NVME_IDENTIFY_CONTROLLERS:
        list_controllers(page, controller);
        return NVME_SUCCESS;
    default:
        return NVME_INVALID_FIELD;
    }
}

enum nvme_status identify(struct command* command) {
    const struct nvme_command* entry = command->entry;
    void* page = memset(task_page(), 0, SSD_PAGE_SIZE);
    const enum nvme_status status = describe(page, entry->cdw10, entry->nsid, entry->cdw10 >> 16);
    return status == NVME_SUCCESS ? reply_with(command, page, SSD_PAGE_SIZE, SSD_PAGE_SIZE) : status;
}
