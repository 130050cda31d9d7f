/* A host that works the drive's registers and rings by hand and polls, so that a test can do what no driver would.
 * A test begins after a function-level reset, with the controller enabled and I/O queue pair 1 created. */
#pragma once

#include "firmware/abi/pci.h"
#include "firmware/host/pci.h"
#include "tests/firmware/guest/check.h"
#include "tests/firmware/guest/commands.h"

enum { RINGS = 4, RING_SIZE = 256, ENABLED = NVME_CC_ENTRY_SIZES | NVME_CC_ENABLE };
enum { ADMIN, IO };

/* An address at which the board has nothing. */
#define NOWHERE 0x2f000000UL

struct submission_ring {
    _Alignas(NVME_PAGE_SIZE) struct nvme_command entries[RING_SIZE];
    uint16_t size, tail, completes_in;
};

struct completion_ring {
    _Alignas(NVME_PAGE_SIZE) volatile struct nvme_completion entries[RING_SIZE];
    uint16_t size, head, phase;
};

extern struct pci_device drive;
extern struct submission_ring submission_rings[RINGS];
extern struct completion_ring completion_rings[RINGS];
/* The data of any command that names none: two pages. */
extern uint8_t data[2 * NVME_PAGE_SIZE];
/* The entry that `take` last returned the status of. */
extern struct nvme_completion last;

/* The address of a capability in configuration space. */
uintptr_t capability(enum pci_capability id);
void change_bits16(uintptr_t address, uint16_t bits, bool set);
void reset_function(void);

uint32_t get(enum nvme_register offset);
void put(enum nvme_register offset, uint32_t value);
void disable(void);
/* Gives the controller its admin queues and `configuration`, and does not wait. */
void configure(uint32_t configuration);
/* From disabled to where a test begins. */
void enable(void);
/* Long enough for the drive to do anything small that it is going to do. */
void settle(void);

/* The ring is made ready for the command, which the test may spoil before it runs it. */
struct nvme_command create_cq_command(uint16_t id, uint16_t size, uint16_t vector);
struct nvme_command create_sq_command(uint16_t id, uint16_t size, uint16_t completes_in);
void create_pair(uint16_t id, uint16_t submissions, uint16_t completions, uint16_t vector);

void ring_tail(uint32_t queue, uint32_t value);
void ring_head(uint32_t queue, uint32_t value);
/* Returns the command's identifier. */
uint16_t submit(uint16_t queue, struct nvme_command command);
bool has_entry(uint16_t queue);
/* Waits for a completion queue's next entry, acknowledges it, and returns its status without the flags. */
enum nvme_status take(uint16_t queue);
/* Submits a command and takes its completion, which must be the next. */
enum nvme_status run(uint16_t queue, struct nvme_command command);

#define CHECK_RUNS(queue, command) CHECK_EQUAL(run(queue, command), NVME_SUCCESS)

/* These must succeed. Pages are returned in `data`. */
const void* identify(uint8_t what, uint32_t nsid);
const struct nvme_controller_data* identify_controller(void);
const void* read_log(uint8_t log, uint32_t length);
void set_feature(uint8_t feature, uint32_t value);
uint32_t get_feature(uint8_t feature, uint32_t selector);
uint64_t capacity(void);
void write_blocks(uint32_t nsid, uint64_t lba, uint32_t blocks, uint32_t version);
bool reads_as(uint32_t nsid, uint64_t lba, uint32_t blocks, uint32_t version);

/* A read of 2 MiB that keeps the drive at work for a while. */
struct nvme_command long_read(void);
