#include "firmware/ssd/nvme/identify.h"

#include "firmware/abi/nvme_data.h"
#include "firmware/abi/pci.h"
#include "firmware/ssd/nvme/events.h"
#include "firmware/ssd/nvme/io.h"
#include "firmware/ssd/nvme/logs.h"
#include "firmware/ssd/nvme/prp.h"

#include <string.h>

static void describe_controller(struct nvme_controller_data* data) {
    enum { IO_CONTROLLER = 1, SECURITY = 1 << 0, FORMAT = 1 << 1, ONE_READ_ONLY_SLOT = 3, LOG_OFFSETS = 1 << 2 };
    enum { DATASET_MANAGEMENT = 1 << 2, WRITE_ZEROES = 1 << 3, FLUSHES_ALL_NAMESPACES = 3 << 1 };
    static const char name[] = "nqn.2014-08.org.nvmexpress:uuid:c0ffe400-0000-4000-8000-000000000000";
    data->vid = data->ssvid = PCI_VENDOR_COFFER;
    put_text(data->sn, sizeof data->sn, "COFFER0001");
    put_text(data->mn, sizeof data->mn, "Coffer SSD");
    put_text(data->fr, sizeof data->fr, FIRMWARE_REVISION);
    memcpy(data->subnqn, name, sizeof name);
    data->mdts = MAX_TRANSFER_SHIFT;
    data->ver = NVME_VERSION_1_4;
    data->cntrltype = IO_CONTROLLER;
    data->oacs = SECURITY | FORMAT;
    data->acl = ABORT_LIMIT - 1;
    data->aerl = EVENT_REQUEST_LIMIT - 1;
    data->frmw = ONE_READ_ONLY_SLOT;
    data->lpa = LOG_OFFSETS;
    data->elpe = ERROR_LOG_ENTRIES - 1;
    data->wctemp = TEMPERATURE_WARNING;
    data->cctemp = TEMPERATURE_CRITICAL;
    data->sqes = 0x66;
    data->cqes = 0x44;
    data->nn = config.namespaces;
    data->oncs = DATASET_MANAGEMENT | WRITE_ZEROES;
    data->vwc = FLUSHES_ALL_NAMESPACES | (config.buffer_kind == SSD_BUFFER_VOLATILE);
    data->buffer_kind = config.buffer_kind;
    data->encryption = config.encryption;
}

static void describe_namespace(struct nvme_namespace_data* data) {
    enum { PREFERRED_SIZES = 1 << 4, DEALLOCATED_READS_ZEROS = 1 << 0, WRITE_ZEROES_DEALLOCATES = 1 << 3 };
    data->nsze = data->ncap = data->nuse = namespace_blocks();
    data->nsfeat = PREFERRED_SIZES;
    data->dlfeat = DEALLOCATED_READS_ZEROS | WRITE_ZEROES_DEALLOCATES;
    data->npwg = data->npwa = data->npdg = data->npda = data->nows = SSD_SECTORS_PER_PAGE - 1;
    data->lbaf[0].lbads = __builtin_ctz(NVME_BLOCK_SIZE);
}

static void describe_identifiers(uint8_t* list, uint32_t nsid) {
    enum { UUID = 3, UUID_SIZE = 16 };
    const uint8_t descriptor[] = {UUID, UUID_SIZE, [4] = 0xc0, 0xff, 0xe4, [10] = 0x40, [12] = 0x80, [19] = nsid};
    memcpy(list, descriptor, sizeof descriptor);
}

enum nvme_status identify(struct command* command) {
    const uint32_t nsid = command->entry->nsid;
    void* page = memset(task_page(), 0, SSD_PAGE_SIZE);
    switch (command->entry->cdw10 & 0xff) {
    case NVME_IDENTIFY_CONTROLLER:
        describe_controller(page);
        break;
    case NVME_IDENTIFY_NAMESPACE:
        if (!namespace_exists(nsid))
            return NVME_INVALID_NAMESPACE;
        describe_namespace(page);
        break;
    case NVME_IDENTIFY_ACTIVE_NAMESPACES:
        if (nsid >= NVME_ALL_NAMESPACES - 1)
            return NVME_INVALID_NAMESPACE;
        for (uint32_t later = nsid + 1; later <= config.namespaces; ++later)
            ((uint32_t*)page)[later - nsid - 1] = later;
        break;
    case NVME_IDENTIFY_DESCRIPTORS:
        if (!namespace_exists(nsid))
            return NVME_INVALID_NAMESPACE;
        describe_identifiers(page, nsid);
        break;
    default:
        return NVME_INVALID_FIELD;
    }
    return reply_with(command, page, SSD_PAGE_SIZE, SSD_PAGE_SIZE);
}
