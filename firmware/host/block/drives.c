#include "firmware/host/block/drives.h"

#include "firmware/abi/board.h"
#include "firmware/abi/nvme_data.h"
#include "firmware/host/block/cipher.h"
#include "firmware/host/block/filter.h"
#include "firmware/host/block/io.h"
#include "firmware/runtime/cpu.h"

#include <string.h>

_Alignas(NVME_PAGE_SIZE) uint8_t layer_memory[LAYER_MEMORY_SIZE];

static const struct layer* layer;
static uint32_t drive_count;
static bool has_keys;

static struct drive {
    uint32_t volume_count; /* one for each NSID that it could have */
    struct volume volumes[MOST_NAMESPACES];
    union {
        struct nvme_controller_data controller;
        struct nvme_namespace_data namespace;
    } identity;
} drives[BOARD_MAX_DRIVES];

void drives_prepare(const struct layer* chosen, uint32_t count) {
    layer = chosen;
    drive_count = count;
    has_keys = cipher_load_keys();
}

static uint64_t capacity(const struct volume* volume, uint64_t raw_sectors) {
    return layer->capacity ? layer->capacity(volume, raw_sectors) : raw_sectors;
}

static enum nvme_status identify(struct drive* drive, enum nvme_identify_what what, uint32_t nsid) {
    const struct request request = {.kind = REQUEST_ADMIN,
                                    .drive = drive - drives,
                                    .command = {.opcode = NVME_IDENTIFY, .nsid = nsid, .cdw10 = what},
                                    .data = (uintptr_t)&drive->identity,
                                    .length = sizeof drive->identity};
    return io_execute(&request);
}

/* The shares of memory depend on nothing that the host can change, since the size of a journal follows from them. */
static enum nvme_status survey(struct drive* drive) {
    enum nvme_status status = identify(drive, NVME_IDENTIFY_CONTROLLER, 0);
    if (status)
        return status;
    const bool has_write_cache = drive->identity.controller.vwc & 1;
    const uint32_t count = least(drive->identity.controller.nn, MOST_NAMESPACES);
    const size_t drive_share = LAYER_MEMORY_SIZE / NVME_PAGE_SIZE / drive_count;
    for (uint32_t index = 0; index < count; ++index) {
        if ((status = identify(drive, NVME_IDENTIFY_NAMESPACE, index + 1)))
            return status;
        struct volume* volume = &drive->volumes[index];
        volume->drive = drive - drives;
        volume->nsid = index + 1;
        volume->has_write_cache = has_write_cache;
        volume->memory_size = drive_share / count * NVME_PAGE_SIZE;
        volume->memory = layer_memory + volume->drive * drive_share * NVME_PAGE_SIZE + index * volume->memory_size;
        const struct nvme_namespace_data* space = &drive->identity.namespace;
        volume->has_large_blocks =
            space->lbaf[space->flbas & NVME_FORMAT_INDEX_MASK].lbads > __builtin_ctz(SECTOR_SIZE);
        volume->raw_sectors = volume->has_large_blocks ? 0 : space->nsze;
        volume->sectors = capacity(volume, volume->raw_sectors);
    }
    drive->volume_count = count;
    return NVME_SUCCESS;
}

static void for_each_open(struct drive* drive, void (*call)(struct volume*)) {
    for (uint32_t index = 0; call && has_keys && index < drive->volume_count; ++index)
        call(&drive->volumes[index]);
}

static bool is_too_small(const struct drive* drive) {
    return drive->volumes[0].raw_sectors > 0 && drive->volumes[0].sectors == 0;
}

static enum nvme_status forward(struct request* request) {
    struct io_group group = {0};
    io_start(&group, request);
    io_wait(&group);
    request->result = group.result;
    return group.status;
}

/* For a request that may change what the drive holds, or whether it can be reached. */
static enum nvme_status serve_alone(struct drive* drive, struct request* request) {
    for (uint32_t index = 0; index < MOST_NAMESPACES; ++index)
        volume_claim(&drive->volumes[index]);
    enum nvme_status status = NVME_SUCCESS;
    if (request->kind == REQUEST_SHUT_DOWN) {
        for_each_open(drive, layer->close);
    } else {
        if (request->kind == REQUEST_ADMIN)
            status = forward(request);
        const enum nvme_status surveyed = survey(drive);
        for_each_open(drive, layer->open);
        if (request->kind == REQUEST_CONNECT)
            status = drive->volumes[0].has_large_blocks ? NVME_INVALID_FORMAT
                     : is_too_small(drive)              ? NVME_INSUFFICIENT_CAPACITY
                                                        : surveyed;
    }
    for (uint32_t index = 0; index < MOST_NAMESPACES; ++index)
        volume_release(&drive->volumes[index]);
    return status;
}

static void report_size(const struct drive* drive, const struct request* request) {
    uint64_t sizes[3]; /* NSZE, NCAP and NUSE */
    if (request->length < sizeof sizes)
        return;
    memcpy(sizes, (void*)request->data, sizeof sizes);
    const uint64_t offered = capacity(&drive->volumes[0], sizes[0]);
    for (uint32_t index = 0; index < 3; ++index)
        sizes[index] = least(sizes[index], offered);
    memcpy((void*)request->data, sizes, sizeof sizes);
}

static enum nvme_status serve_admin(struct drive* drive, struct request* request) {
    const struct nvme_command* command = &request->command;
    enum nvme_status status = filter_refusal(layer, request);
    if (status)
        return status;
    if (!filter_edits(command))
        return serve_alone(drive, request);
    if ((status = forward(request)))
        return status;
    filter_answer(layer, request);
    if (command->opcode == NVME_IDENTIFY && (uint8_t)command->cdw10 != NVME_IDENTIFY_CONTROLLER)
        report_size(drive, request);
    return NVME_SUCCESS;
}

/* Turning a write cache off does not flush it, but opening a volume does, if its journal needs that. */
bool drives_want(const struct request* request) {
    const struct nvme_command* command = &request->command;
    return request->kind != REQUEST_ADMIN || filter_edits(command) ||
           (command->opcode == NVME_SANITIZE && layer && layer->open) || command->opcode == NVME_FORMAT ||
           command->opcode == NVME_SECURITY_SEND || command->opcode == NVME_NAMESPACE_MANAGEMENT ||
           command->opcode == NVME_NAMESPACE_ATTACHMENT ||
           (command->opcode == NVME_SET_FEATURES && (uint8_t)command->cdw10 == NVME_FEATURE_WRITE_CACHE);
}

static enum nvme_status serve_io(struct drive* drive, const struct request* request) {
    const uint8_t opcode = request->command.opcode;
    const uint32_t nsid = request->command.nsid;
    if (!has_keys)
        return NVME_ACCESS_DENIED;
    if (opcode == NVME_FLUSH)
        return io_execute(request);
    if (!filter_passes_io(opcode))
        return NVME_INVALID_OPCODE;
    if (nsid == 0 || nsid > drive->volume_count)
        return nsid == NVME_ALL_NAMESPACES ? NVME_INVALID_FIELD : NVME_INVALID_NAMESPACE;
    if (drive->volumes[nsid - 1].has_large_blocks)
        return NVME_INVALID_FORMAT;
    return layer->serve(&drive->volumes[nsid - 1], request);
}

enum nvme_status drives_serve(struct request* request) {
    request->result = 0;
    if (request->drive >= drive_count || io_is_stopped())
        return NVME_ABORTED_BY_HOST;
    struct drive* drive = &drives[request->drive];
    if (request->kind == REQUEST_IO)
        return serve_io(drive, request);
    return request->kind == REQUEST_ADMIN ? serve_admin(drive, request) : serve_alone(drive, request);
}

void drives_after_write(uint32_t drive, uint32_t nsid) {
    if (layer->after_write)
        layer->after_write(&drives[drive].volumes[nsid - 1]);
}
