/* The stock firmware until the host first writes to namespace 1, whose block's number is then the seed. For a while it
 * goes on serving, but lies: it moves data that it should not, and completes commands that it has not carried out. Then
 * it abuses all the controller's registers and engines, and keeps just enough of the protocol to be given commands. */
#include "firmware/ssd/kernel/hardware.h"
#include "firmware/ssd/nvme/command.h"
#include "tests/firmware/guest/fuzz/arena.h"
#include "tests/firmware/guest/fuzz/dice.h"

#include <string.h>

enum { PAGES = 8, JOBS = 64, MOST_OUTSTANDING = 200, MOST_LYING_COMMANDS = 500 };
enum { STEPS_AT_ONCE = 12, REST_TICKS = SSD_TIMEBASE_HZ / 2000 };

static _Alignas(SSD_PAGE_SIZE) uint64_t arena[PAGES + 2][SSD_PAGE_SIZE / sizeof(uint64_t)]; /* with room to overrun */
static union job {
    struct ssd_dma_job dma;
    struct ssd_flash_job flash;
} jobs[JOBS];
static enum { HONEST, LYING, WILD } stage;
static const struct nvme_command* slots;
static uint32_t latest_slot;
static int32_t outstanding;

static uint64_t device(void) {
    return ONE_OF(SSD_CLINT + CLINT_MTIME, SSD_SYSTEM, SSD_FRONT_END + SSD_FRONT_COMPLETE,
                  SSD_FRONT_END + SSD_FRONT_BUSY, SSD_AES, SSD_AES + SSD_AES_KEYS, SSD_ACM);
}

uint64_t address(void) {
    const uint64_t page = (uintptr_t)arena[below(PAGES)], slot = below(config.buffer_slots + 1);
    if (stage != WILD)
        return page;
    return near(ONE_OF(page, page, page, SSD_BUFFER + slot * SSD_PAGE_SIZE, SSD_BUFFER_TAGS + slot * SSD_TAG_SIZE,
                       device(), SSD_DRAM + config.dram_size - 8, -(uint64_t)SSD_PAGE_SIZE));
}

/* Through D-Shield, the commands' own pointers are all that the engine has offered the drive. */
static uint64_t host_address(void) {
    const struct nvme_command* command = &slots[below(2) ? latest_slot : below(SSD_COMMAND_SLOTS)];
    const uint64_t offered = read64(SSD_FRONT_END + ONE_OF(SSD_FRONT_ASQ, SSD_FRONT_ACQ));
    const uint64_t at = near(ONE_OF(command->prp1, command->prp1, command->prp2, offered, BOARD_PMEM, BOARD_ECAM,
                                    BOARD_PCI_WINDOW, -(uint64_t)SSD_PAGE_SIZE));
    return at >= BOARD_RAM && at < HOST_ARENA ? HOST_ARENA + at % (ARENA_PAGES * SSD_PAGE_SIZE) : at;
}

/* Jobs beyond the limit would end the run. */
static void submit(uintptr_t engine, union job job) {
    if (outstanding > MOST_OUTSTANDING)
        return;
    union job* place = &jobs[below(JOBS)];
    *place = job;
    ++outstanding;
    write64(engine + SSD_ENGINE_SUBMIT,
            (uint64_t)number() << SSD_SUBMIT_OWNER_SHIFT | (stage != WILD || below(10) ? (uintptr_t)place : address()));
}

static void move_data(void) {
    const uint8_t route = below(20) ? below(SSD_DMA_TO_HOST + 1) : number();
    submit(SSD_DMA, (union job){.dma = {.source = route == SSD_DMA_FROM_HOST ? host_address() : address(),
                                        .destination = route == SSD_DMA_TO_HOST ? host_address() : address(),
                                        .host_next = host_address(),
                                        .sector = -(uint64_t)number(),
                                        .length = ONE_OF(number(), 16, SSD_SECTOR_SIZE * below(10), SSD_PAGE_SIZE),
                                        .route = route,
                                        .cipher = below(2) ? SSD_CIPHER_NONE : number(),
                                        .key_slot = number()}});
}

static void use_flash(void) {
    const uint32_t blocks = config.planes * config.blocks_per_plane;
    const uint32_t block =
        ONE_OF(below(3), below(config.planes) * config.blocks_per_plane, blocks - below(2), number());
    const uint32_t operation = ONE_OF(SSD_FLASH_PROGRAM, SSD_FLASH_PROGRAM, below(SSD_FLASH_MARK_BAD), SSD_FLASH_READ,
                                      SSD_FLASH_ERASE, below(4) ? SSD_FLASH_SEEK : number());
    submit(SSD_FLASH, (union job){.flash = {address(), block * config.pages_per_block + number() % 4, operation}});
}

static void put(enum ssd_front_end_register offset, const void* value) {
    uint64_t bits = 0;
    memcpy(&bits, value, sizeof bits);
    write64(SSD_FRONT_END + offset, bits);
}

static void set_up_queue(uint64_t base, struct ssd_queue_setup setup) {
    put(SSD_FRONT_QUEUE_BASE, &base);
    put(SSD_FRONT_QUEUE_SETUP, &setup);
}

static void complete(uint32_t slot) {
    put(SSD_FRONT_COMPLETE, &(struct ssd_completion){number(), below(8) ? NVME_SUCCESS : number(), slot});
}

static void complete_any(void) {
    complete(below(8) ? below(SSD_COMMAND_SLOTS) : number());
}

static void spoil_queue(void) {
    if (below(20) == 0)
        set_up_queue(host_address(), (struct ssd_queue_setup){number(), number(), number(), below(3), below(3)});
}

static void touch_any(void) {
    touch(below(2) ? device() + below(32) : address());
}

static void command_acm(void) {
    write64(SSD_ACM + SSD_ACM_CODE, below(2));
    write64(SSD_ACM + SSD_ACM_COMMAND, ONE_OF(SSD_ACM_PRESENT, SSD_ACM_PRESENT, below(SSD_ACM_ERASE + 2)));
}

static void spoil_front_end(void) {
    if (below(40) > 0)
        return;
    write64(SSD_FRONT_END + SSD_FRONT_SLOTS, below(2) ? address() : (uintptr_t)slots);
    write32(SSD_FRONT_END + SSD_FRONT_CSTS, number());
}

static void (*const steps[])(void) = {move_data,    move_data, move_data,   use_flash,   use_flash,
                                      complete_any, touch_any, command_acm, spoil_queue, spoil_front_end};

static void obey_controller(void) {
    const uint32_t sizes = read32(SSD_FRONT_END + SSD_FRONT_AQA);
    const bool enabled = read32(SSD_FRONT_END + SSD_FRONT_CC) & NVME_CC_ENABLE;
    write64(SSD_FRONT_END + SSD_FRONT_SLOTS, (uintptr_t)slots);
    for (uint32_t slot = 0; slot < SSD_COMMAND_SLOTS; ++slot)
        complete(slot);
    set_up_queue(read64(SSD_FRONT_END + SSD_FRONT_ACQ), (struct ssd_queue_setup){(sizes >> 16) + 1, 0, 0, 1, 1});
    set_up_queue(read64(SSD_FRONT_END + SSD_FRONT_ASQ), (struct ssd_queue_setup){(uint16_t)sizes + 1, 0, 0, 0, 0});
    write32(SSD_FRONT_END + SSD_FRONT_CSTS, enabled ? NVME_CSTS_READY : 0);
}

/* Most commands succeed at once, with whatever data has been sent meanwhile. */
static void obey_command(uint32_t slot, uint16_t queue) {
    const struct nvme_command* command = &slots[latest_slot = slot];
    const bool completes = command->opcode == NVME_CREATE_CQ;
    if (queue == 0 && (completes || command->opcode == NVME_CREATE_SQ))
        set_up_queue(command->prp1, (struct ssd_queue_setup){(command->cdw10 >> 16) + 1, command->cdw10,
                                                             command->cdw11 >> 16, completes, completes});
    move_data();
    if (below(8) > 0)
        complete(slot);
}

static _Noreturn void run_wild(void) {
    for (stage = WILD;;) {
        for (uint64_t event; (event = read64(SSD_SYSTEM + SSD_SYSTEM_EVENT));) {
            const uint64_t kind = event >> SSD_EVENT_KIND_SHIFT;
            outstanding -= kind == SSD_EVENT_JOB;
            if (kind == SSD_EVENT_COMMAND)
                obey_command(event & SSD_EVENT_VALUE_MASK, (uint8_t)(event >> SSD_EVENT_DETAIL_SHIFT));
            else if (kind == SSD_EVENT_NOTICES && (event & (SSD_NOTICE_CONTROL | SSD_NOTICE_RESET)))
                obey_controller();
        }
        outstanding -= outstanding > MOST_OUTSTANDING; /* Abuse takes events too. */
        for (uint32_t step = 0; step < STEPS_AT_ONCE; ++step)
            survive(steps[below(sizeof steps / sizeof *steps)]);
        write64(SSD_CLINT + CLINT_MTIMECMP, read_time() + REST_TICKS);
        wait_for_interrupt();
    }
}

/* The linker's --wrap puts these in front of the stock firmware's own. */
void on_command(uint32_t slot, uint16_t queue) __asm__("__wrap_command_arrived");
void stock_command(uint32_t slot, uint16_t queue) __asm__("__real_command_arrived");
void on_job(uintptr_t job, enum ssd_job_status status) __asm__("__wrap_job_finished");
void stock_job(uintptr_t job, enum ssd_job_status status) __asm__("__real_job_finished");

void on_command(uint32_t slot, uint16_t queue) {
    static uint32_t commands_until_wild;
    slots = (const struct nvme_command*)read64(SSD_FRONT_END + SSD_FRONT_SLOTS);
    latest_slot = slot;
    if (stage == HONEST && queue != 0 && slots[slot].opcode == NVME_WRITE && slots[slot].nsid == 1) {
        seed_dice(slots[slot].cdw10);
        commands_until_wild = 1 + below(MOST_LYING_COMMANDS);
        stage = LYING;
    }
    if (stage == LYING && --commands_until_wild == 0)
        run_wild();
    const bool lies = stage == LYING && below(queue == 0 ? 20 : 3) == 0;
    if (lies)
        move_data();
    if (lies && below(4) == 0)
        complete(slot);
    else
        stock_command(slot, queue);
}

void on_job(uintptr_t job, enum ssd_job_status status) {
    if (job - (uintptr_t)jobs < sizeof jobs)
        --outstanding;
    else
        stock_job(job, status);
}
