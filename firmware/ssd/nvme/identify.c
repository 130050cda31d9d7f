#include "firmware/ssd/nvme/identify.h"

#include "firmware/abi/nvme_data.h"
#include "firmware/abi/pci.h"
#include "firmware/ssd/buffer/policy.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/nvme/self_test.h"
#include "firmware/ssd/security/security.h"
#include "firmware/ssd/security/update.h"

#include <string.h>

static void describe_controller(struct nvme_controller_data* data) {
    enum { IO_CONTROLLER = 1, COPY_FORMAT_0 = 1 << 0 };
    enum { SGLS_BY_DWORD = 2, SGLS_MAY_BE_LONGER = 1 << 18 };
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
    data->oacs = NVME_OACS_SECURITY | NVME_OACS_FORMAT | NVME_OACS_SELF_TEST;
    data->edstt = self_test_minutes();
    data->acl = ABORT_LIMIT - 1;
    data->aerl = EVENT_REQUEST_LIMIT - 1;
    data->lpa = NVME_LPA_COMMANDS | NVME_LPA_OFFSETS | NVME_LPA_TELEMETRY;
    data->elpe = ERROR_LOG_ENTRIES - 1;
    data->wctemp = TEMPERATURE_WARNING;
    data->cctemp = TEMPERATURE_CRITICAL;
    data->sqes = 0x66;
    data->cqes = 0x44;
    data->nn = last_nsid();
    data->oncs = NVME_ONCS_COMPARE | NVME_ONCS_WRITE_UNCORRECTABLE | NVME_ONCS_DATASET_MANAGEMENT |
                 NVME_ONCS_WRITE_ZEROES | NVME_ONCS_SAVED_FEATURES | NVME_ONCS_TIMESTAMP | NVME_ONCS_VERIFY |
                 NVME_ONCS_COPY;
    data->ocfs = COPY_FORMAT_0;
    data->sgls = SGLS_BY_DWORD | SGLS_MAY_BE_LONGER;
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

static void describe_format(struct nvme_namespace_data* data, uint32_t lba_format) {
    enum { PREFERRED_SIZES = 1 << 4, DEALLOCATED_READS_ZEROS = 1 << 0, WRITE_ZEROES_DEALLOCATES = 1 << 3 };
    enum { BEST = 0, GOOD = 2 }; /* Smaller blocks allow writes of part of a page, which cost a read. */
    const uint32_t shift = nvme_sector_shift(lba_format);
    data->nsfeat = PREFERRED_SIZES;
    data->dlfeat = DEALLOCATED_READS_ZEROS | WRITE_ZEROES_DEALLOCATES;
    data->npwg = data->npwa = data->npdg = data->npda = data->nows = (SSD_SECTORS_PER_PAGE >> shift) - 1;
    data->mcl = data->mssrl = MAX_TRANSFER / SSD_SECTOR_SIZE >> shift;
    data->msrc = COPY_RANGE_LIMIT - 1;
    data->flbas = lba_format;
    data->nlbaf = NVME_LBA_FORMATS - 1;
    for (uint32_t each = 0; each < NVME_LBA_FORMATS; ++each) {
        const uint32_t size = SSD_SECTOR_SIZE << nvme_sector_shift(each);
        data->lbaf[each] =
            (struct nvme_lba_format){.lbads = __builtin_ctz(size), .rp = size < SSD_PAGE_SIZE ? GOOD : BEST};
    }
}

/* Each of the structures about one namespace. The page stays zeros if that has not come far enough. The structure that
 * is particular to the NVM command set is about protection information alone, and so is always zeros. */
static enum nvme_status describe_namespace(void* page, uint8_t what, uint32_t nsid) {
    enum { STATUS_OFFSET = 14, READY = 1 }; /* in the structure that is independent of the command set */
    const bool wants_allocated = what == NVME_IDENTIFY_ALLOCATED_NAMESPACE;
    if (nsid == NVME_ALL_NAMESPACES) {
        if (!namespaces_are_managed() || wants_allocated)
            return NVME_INVALID_NAMESPACE;
        if (what == NVME_IDENTIFY_NAMESPACE)
            describe_format(page, 0);
        return NVME_SUCCESS;
    }
    if (!nsid_is_valid(nsid))
        return NVME_INVALID_NAMESPACE;
    if (namespace_of(nsid)->state < (wants_allocated ? NAMESPACE_ALLOCATED : NAMESPACE_ATTACHED))
        return NVME_SUCCESS;

    if (what == NVME_IDENTIFY_INDEPENDENT_NAMESPACE) {
        ((uint8_t*)page)[STATUS_OFFSET] = READY;
    } else if (what != NVME_IDENTIFY_SET_NAMESPACE) {
        struct nvme_namespace_data* data = page;
        describe_format(data, namespace_format(nsid));
        data->nsze = data->ncap = data->nuse = namespace_of(nsid)->blocks >> namespace_shift(nsid);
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
    enum { UUID = 3, UUID_SIZE = 16, COMMAND_SET = 4 };
    static const uint8_t command_set[] = {COMMAND_SET, 1, [4] = NVM_COMMAND_SET};
    static const uint8_t start[16] = {UUID, UUID_SIZE, [4] = 0xc0, 0xff, 0xe4, [10] = 0x40, [12] = 0x80};
    const enum nvme_status status = namespace_check(nsid, NAMESPACE_ATTACHED);
    if (status == NVME_SUCCESS) {
        const uint32_t end = __builtin_bswap32(namespace_of(nsid)->serial);
        memcpy(list, start, sizeof start);
        list[sizeof start - 1] = config.serial;
        memcpy(list + sizeof start, &end, sizeof end);
        memcpy(list + sizeof start + sizeof end, command_set, sizeof command_set);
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
    case NVME_IDENTIFY_SET_CONTROLLER: /* Zeros: the commands without data have no limits of their own. */
        return NVME_SUCCESS;
    case NVME_IDENTIFY_NAMESPACE:
    case NVME_IDENTIFY_SET_NAMESPACE:
    case NVME_IDENTIFY_INDEPENDENT_NAMESPACE:
    case NVME_IDENTIFY_ALLOCATED_NAMESPACE:
        return describe_namespace(page, what, nsid);
    case NVME_IDENTIFY_ACTIVE_NAMESPACES:
    case NVME_IDENTIFY_SET_ACTIVE_NAMESPACES:
        return list_namespaces(page, nsid, NAMESPACE_ATTACHED);
    case NVME_IDENTIFY_DESCRIPTORS:
        return list_identifiers(page, nsid);
    case NVME_IDENTIFY_ALLOCATED_NAMESPACES:
        return list_namespaces(page, nsid, NAMESPACE_ALLOCATED);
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
    const uint8_t what = entry->cdw10;
    const bool names_set = what >= NVME_IDENTIFY_SET_NAMESPACE && what <= NVME_IDENTIFY_SET_ACTIVE_NAMESPACES;
    if (names_set && entry->cdw11 >> 24 != NVM_COMMAND_SET)
        return NVME_INVALID_FIELD;
    void* page = memset(task_page(), 0, SSD_PAGE_SIZE);
    const enum nvme_status status = describe(page, what, entry->nsid, entry->cdw10 >> 16);
    return status == NVME_SUCCESS ? reply_with(command, page, SSD_PAGE_SIZE, SSD_PAGE_SIZE) : status;
}
