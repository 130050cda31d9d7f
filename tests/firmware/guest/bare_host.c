#include "tests/firmware/guest/bare_host.h"

#include <string.h>

enum { ADMIN_SIZE = 32, BLOCKS_AT_ONCE = sizeof data / NVME_BLOCK_SIZE };

struct pci_device drive;
struct submission_ring submission_rings[RINGS];
struct completion_ring completion_rings[RINGS];
_Alignas(NVME_PAGE_SIZE) uint8_t data[2 * NVME_PAGE_SIZE];
struct nvme_completion last;

uintptr_t capability(enum pci_capability id) {
    uint8_t offset = read8(drive.config + PCI_CAPABILITIES);
    while (offset != 0 && read8(drive.config + offset) != id)
        offset = read8(drive.config + offset + 1);
    CHECK(offset != 0);
    return drive.config + offset;
}

void change_bits16(uintptr_t address, uint16_t bits, bool set) {
    write16(address, set ? read16(address) | bits : read16(address) & ~bits);
}

void reset_function(void) {
    change_bits16(capability(PCI_CAP_EXPRESS) + PCI_EXPRESS_DEVICE_CONTROL, PCI_EXPRESS_RESET_FUNCTION, true);
}

uint32_t get(enum nvme_register offset) {
    return read32(drive.registers + offset);
}

void put(enum nvme_register offset, uint32_t value) {
    write32(drive.registers + offset, value);
}

void disable(void) {
    put(NVME_CC, 0);
    EVENTUALLY(!(get(NVME_CSTS) & (NVME_CSTS_READY | NVME_CSTS_FATAL)));
}

void configure(uint32_t configuration) {
    put(NVME_AQA, (ADMIN_SIZE - 1) << 16 | (ADMIN_SIZE - 1));
    write64(drive.registers + NVME_ACQ, create_cq_command(ADMIN, ADMIN_SIZE, 0).prp1);
    write64(drive.registers + NVME_ASQ, create_sq_command(ADMIN, ADMIN_SIZE, ADMIN).prp1);
    pci_activate(&drive);
    put(NVME_CC, configuration);
}

void enable(void) {
    configure(ENABLED);
    EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_READY);
    create_pair(IO, RING_SIZE, RING_SIZE, 0);
}

void before_each_test(void) {
    if (read64(BOARD_INVENTORY + INVENTORY_DRIVES) == 0)
        return;
    CHECK(pci_claim(PCI_CLASS_NVME, 0, &drive));
    reset_function();
    CHECK(pci_claim(PCI_CLASS_NVME, 0, &drive));
    disable();
    enable();
}

void settle(void) {
    sleep_ticks(10 * MILLISECOND);
}

struct nvme_command create_cq_command(uint16_t id, uint16_t size, uint16_t vector) {
    struct completion_ring* ring = &completion_rings[id];
    memset(ring, 0, sizeof *ring);
    ring->size = size;
    return COMMAND(NVME_CREATE_CQ, .prp1 = (uintptr_t)ring->entries, .cdw10 = (size - 1) << 16 | id,
                   .cdw11 = vector << 16 | NVME_QUEUE_INTERRUPTS | NVME_QUEUE_CONTIGUOUS);
}

struct nvme_command create_sq_command(uint16_t id, uint16_t size, uint16_t completes_in) {
    struct submission_ring* ring = &submission_rings[id];
    ring->size = size;
    ring->tail = 0;
    ring->completes_in = completes_in;
    return COMMAND(NVME_CREATE_SQ, .prp1 = (uintptr_t)ring->entries, .cdw10 = (size - 1) << 16 | id,
                   .cdw11 = completes_in << 16 | NVME_QUEUE_CONTIGUOUS);
}

void create_pair(uint16_t id, uint16_t submissions, uint16_t completions, uint16_t vector) {
    CHECK_RUNS(ADMIN, create_cq_command(id, completions, vector));
    CHECK_RUNS(ADMIN, create_sq_command(id, submissions, id));
}

void ring_tail(uint32_t queue, uint32_t value) {
    put(NVME_DOORBELLS + 8 * queue, value);
}

void ring_head(uint32_t queue, uint32_t value) {
    put(NVME_DOORBELLS + 8 * queue + 4, value);
}

uint16_t submit(uint16_t queue, struct nvme_command command) {
    static uint16_t next_id;
    struct submission_ring* ring = &submission_rings[queue];
    command.id = next_id++;
    if (!command.prp1) {
        command.prp1 = (uintptr_t)data;
        command.prp2 = command.prp1 + NVME_PAGE_SIZE;
    }
    ring->entries[ring->tail] = command;
    ring->tail = (ring->tail + 1) % ring->size;
    ring_tail(queue, ring->tail);
    return command.id;
}

bool has_entry(uint16_t queue) {
    const struct completion_ring* ring = &completion_rings[queue];
    return (ring->entries[ring->head].status & 1) != ring->phase;
}

enum nvme_status take(uint16_t queue) {
    struct completion_ring* ring = &completion_rings[queue];
    EVENTUALLY(has_entry(queue));
    last = ring->entries[ring->head];
    ring->head = (ring->head + 1) % ring->size;
    ring->phase ^= ring->head == 0;
    ring_head(queue, ring->head);
    return last.status >> 1 & NVME_STATUS_MASK;
}

enum nvme_status run(uint16_t queue, struct nvme_command command) {
    const uint16_t id = submit(queue, command);
    const enum nvme_status status = take(submission_rings[queue].completes_in);
    CHECK_EQUAL(last.id, id);
    CHECK_EQUAL(last.sq_id, queue);
    return status;
}

const void* identify(uint8_t what, uint32_t nsid) {
    CHECK_RUNS(ADMIN, identify_command(what, nsid));
    return data;
}

const struct nvme_controller_data* identify_controller(void) {
    return identify(NVME_IDENTIFY_CONTROLLER, 0);
}

const void* read_log(uint8_t log, uint32_t length) {
    CHECK_RUNS(ADMIN, log_command(log, length));
    return data;
}

void set_feature(uint8_t feature, uint32_t value) {
    CHECK_RUNS(ADMIN, COMMAND(NVME_SET_FEATURES, .cdw10 = feature, .cdw11 = value));
}

uint32_t get_feature(uint8_t feature, uint32_t selector) {
    CHECK_RUNS(ADMIN, COMMAND(NVME_GET_FEATURES, .cdw10 = feature, .cdw11 = selector));
    return last.result;
}

uint64_t capacity(void) {
    return ((const struct nvme_namespace_data*)identify(NVME_IDENTIFY_NAMESPACE, 1))->nsze;
}

static void transfer(uint8_t opcode, uint32_t nsid, uint64_t lba, uint32_t blocks) {
    struct nvme_command command = block_command(opcode, lba, blocks);
    command.nsid = nsid;
    CHECK_RUNS(IO, command);
}

void write_blocks(uint32_t nsid, uint64_t lba, uint32_t blocks, uint32_t version) {
    for (uint64_t end = lba + blocks; lba < end; lba += blocks) {
        blocks = least(end - lba, BLOCKS_AT_ONCE);
        fill_blocks(data, lba, blocks, version);
        transfer(NVME_WRITE, nsid, lba, blocks);
    }
}

bool reads_as(uint32_t nsid, uint64_t lba, uint32_t blocks, uint32_t version) {
    bool right = true;
    for (uint64_t end = lba + blocks; lba < end; lba += blocks) {
        blocks = least(end - lba, BLOCKS_AT_ONCE);
        fill_blocks(data, lba, blocks, ~version);
        transfer(NVME_READ, nsid, lba, blocks);
        right &= holds_blocks(data, lba, blocks, version);
    }
    return right;
}

struct nvme_command long_read(void) {
    static _Alignas(NVME_PAGE_SIZE) uint8_t sink[NVME_PAGE_SIZE];
    static _Alignas(NVME_PAGE_SIZE) uint64_t pages[NVME_PAGE_SIZE / sizeof(uint64_t)];
    for (uint32_t index = 0; index < COUNT(pages); ++index)
        pages[index] = (uintptr_t)sink;
    struct nvme_command command = block_command(NVME_READ, 0, COUNT(pages) * BLOCKS_PER_PAGE);
    command.prp1 = (uintptr_t)sink;
    command.prp2 = (uintptr_t)pages;
    return command;
}
