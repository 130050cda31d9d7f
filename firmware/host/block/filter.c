#include "firmware/host/block/filter.h"

#include "firmware/abi/nvme_data.h"

bool filter_passes_io(uint8_t opcode) {
    return opcode == NVME_FLUSH || opcode == NVME_READ || opcode == NVME_WRITE || opcode == NVME_WRITE_ZEROES ||
           opcode == NVME_DATASET_MANAGEMENT;
}

/* A sanitize goes on after its command, so a layer would not know when to forget what it keeps on the drive. */
static bool passes_admin(const struct layer* layer, uint8_t opcode) {
    return opcode != NVME_SANITIZE || !layer->open;
}

enum nvme_status filter_refusal(const struct layer* layer, const struct request* request) {
    enum { FORMAT_AT = offsetof(struct nvme_namespace_data, flbas) };
    const struct nvme_command* command = &request->command;
    uint32_t lba_format = command->opcode == NVME_FORMAT ? command->cdw10 : 0;
    if (command->opcode == NVME_NAMESPACE_MANAGEMENT && (command->cdw10 & 0xf) == NVME_NAMESPACE_CREATE &&
        request->length > FORMAT_AT)
        lba_format = ((const uint8_t*)request->data)[FORMAT_AT];
    if (lba_format & NVME_FORMAT_INDEX_MASK)
        return NVME_INVALID_FORMAT;
    return passes_admin(layer, command->opcode) ? NVME_SUCCESS : NVME_INVALID_OPCODE;
}

bool filter_edits(const struct nvme_command* command) {
    const uint8_t what = command->cdw10;
    if (command->opcode == NVME_GET_LOG_PAGE)
        return what == NVME_LOG_COMMANDS;
    return command->opcode == NVME_IDENTIFY && (what == NVME_IDENTIFY_CONTROLLER || what == NVME_IDENTIFY_NAMESPACE ||
                                                what == NVME_IDENTIFY_ALLOCATED_NAMESPACE);
}

/* Clears all but `kept` of a field, as far as that is in the buffer, which may be short and lie at any address. */
static void mask(const struct request* request, uint64_t offset, size_t size, uint64_t kept) {
    for (uint64_t at = offset; at < offset + size && at < request->length; ++at, kept >>= 8)
        ((uint8_t*)request->data)[at] &= kept;
}

#define MASK(page, field, kept) mask(request, offsetof(struct page, field), sizeof((struct page*)NULL)->field, kept)

static void filter_commands(const struct layer* layer, const struct request* request) {
    enum { OPCODES = UINT8_MAX + 1 };
    const uint64_t start = (uint64_t)request->command.cdw13 << 32 | request->command.cdw12;
    for (uint32_t index = 0; index < 2 * OPCODES; ++index) {
        const bool passes = index < OPCODES ? passes_admin(layer, index) : filter_passes_io(index - OPCODES);
        if (!passes && index * sizeof(uint32_t) >= start)
            mask(request, index * sizeof(uint32_t) - start, sizeof(uint32_t), 0);
    }
}

void filter_answer(const struct layer* layer, const struct request* request) {
    if (request->command.opcode == NVME_GET_LOG_PAGE) {
        filter_commands(layer, request);
    } else if ((uint8_t)request->command.cdw10 == NVME_IDENTIFY_CONTROLLER) {
        MASK(nvme_controller_data, oncs,
             NVME_ONCS_DATASET_MANAGEMENT | NVME_ONCS_WRITE_ZEROES | NVME_ONCS_SAVED_FEATURES | NVME_ONCS_TIMESTAMP);
        MASK(nvme_controller_data, ocfs, 0);
        MASK(nvme_controller_data, sgls, 0);
        MASK(nvme_controller_data, sanicap, passes_admin(layer, NVME_SANITIZE) ? UINT32_MAX : 0);
    } else {
        MASK(nvme_namespace_data, nlbaf, 0);
    }
}
