/* Random abuse of every device of the board, by two harts at once and by the drive's DMA. The seed comes from the
 * console. Only the finisher and the mailbox's `done` are spared, as they are there to end a run. */
#include "firmware/abi/dshield.h"
#include "firmware/abi/fsencr.h"
#include "firmware/abi/mailbox.h"
#include "firmware/runtime/persist.h"
#include "tests/firmware/guest/fuzz/abuse.h"

#include <stdatomic.h>

enum { ROUNDS = 6, STEPS = 1500, DMA_COMMANDS = 40, PAGE = NVME_PAGE_SIZE, FILE_PAGES = 12, HARTS = 2 };

static uint64_t seed, pmem_size;
static atomic_uint arrivals;

/* A stride of the wider devices, and a page of the others. */
static uint64_t device(void) {
    const uint64_t context = below(2 * BOARD_MAX_HARTS + 1);
    return ONE_OF(BOARD_CLINT, BOARD_CLINT + CLINT_MTIMECMP, BOARD_CLINT + CLINT_MTIME, BOARD_PLIC,
                  BOARD_PLIC + PLIC_PENDING, BOARD_PLIC + PLIC_ENABLE + context * PLIC_ENABLE_STRIDE,
                  BOARD_PLIC + PLIC_THRESHOLD + context * PLIC_CONTEXT_STRIDE, BOARD_UART, BOARD_VAULT,
                  BOARD_VAULT + VAULT_VOLUME_KEYS, BOARD_VAULT + VAULT_RANDOM, BOARD_INVENTORY, BOARD_DSHIELD,
                  BOARD_FSENCR, BOARD_FSENCR + FSENCR_PARCEL, BOARD_ECAM + (below(7) << 15),
                  BOARD_ECAM + below(BOARD_ECAM_SIZE), BOARD_PCI_WINDOW + below(16) * PAGE);
}

static uint64_t memory(void) {
    const uint64_t file = BOARD_PMEM + below(FILE_PAGES) * PAGE;
    return ONE_OF(HOST_ARENA + below(ARENA_PAGES) * PAGE, file, file | FSENCR_DAX_FILE, BOARD_PMEM + pmem_size - PAGE,
                  (BOARD_PMEM + below(pmem_size + PAGE)) & -(uint64_t)PAGE, HOST_ARENA | FSENCR_DAX_FILE,
                  BOARD_RAM + read64(BOARD_INVENTORY + INVENTORY_RAM_SIZE) - below(2) * PAGE,
                  BOARD_BOOT_MEMORY + BOARD_BOOT_MEMORY_SIZE - PAGE);
}

uint64_t address(void) {
    return below(2) ? address_for_drive() : near(below(2) ? device() : memory());
}

/* Mostly where a device has its registers, or astride the end of a page. */
static uintptr_t place(void) {
    return (below(2) ? device() : memory()) + ONE_OF(below(8), below(64), below(64), below(PAGE), PAGE - 1 - below(8));
}

static void touch_any(void) {
    touch(place());
}

static void touch_oddly(void) {
    const uintptr_t at = place() & -ONE_OF(1, 8);
    uint64_t value = number();
    switch (below(6)) {
    case 0:
        __asm__ volatile("sd %0, (%1)" : : "r"(value), "r"(at) : "memory");
        break;
    case 1:
        __asm__ volatile("ld %0, (%1)" : "=r"(value) : "r"(at) : "memory");
        break;
    case 2:
        __asm__ volatile("amoadd.w %0, %0, (%1)" : "+r"(value) : "r"(at) : "memory");
        break;
    case 3:
        __asm__ volatile("lr.d zero, (%1); sc.d %0, %0, (%1)" : "+r"(value) : "r"(at) : "memory");
        break;
    case 4:
        __asm__ volatile("cbo.inval (%0)" : : "r"(at) : "memory");
        break;
    default:
        (below(2) ? cache_clean : cache_flush)((const void*)at, 1 + below(PAGE / 8));
        persist_fence();
    }
}

/* The walker takes whatever it finds for page tables. */
static void load_through_any_table(void) {
    enum { SV39 = 8, MPP = 3 << 11, MPP_SUPERVISOR = 1 << 11, MPRV = 1 << 17, PMP_ALL = 0x1f };
    csr_write(pmpaddr0, UINT64_MAX);
    csr_write(pmpcfg0, PMP_ALL);
    csr_write(satp, (uint64_t)SV39 << 60 | (place() / PAGE & ((1UL << 44) - 1)));
    const uintptr_t at = ONE_OF(number(), below(8) << 30);
    csr_clear(mstatus, MPP);
    __asm__ volatile("sfence.vma; csrs mstatus, %0; lb zero, (%1); csrc mstatus, %0"
                     :
                     : "r"(MPRV | MPP_SUPERVISOR), "r"(at)
                     : "memory");
}

/* Into registers that no abuse can turn into a program. */
static void jump_to_device(void) {
    ((void (*)(void))ONE_OF(BOARD_INVENTORY + BOARD_DEVICE_SIZE - 2, BOARD_VAULT + VAULT_SEAL, BOARD_FSENCR,
                            NOWHERE))();
}

static void set_timer(void) {
    const uint64_t ticks = ONE_OF(number(), (uint64_t)number() << 13, -(uint64_t)number());
    write64(BOARD_CLINT + ONE_OF(CLINT_MTIME, CLINT_MTIMECMP + 8 * below(HARTS)), read_time() + ticks);
}

static void command_fsencr(void) {
    write64(BOARD_FSENCR + FSENCR_HANDLE, ONE_OF(1, 2, 3, number()));
    write64(BOARD_FSENCR + FSENCR_PAGE, ONE_OF(below(FILE_PAGES), below(FILE_PAGES), pmem_size / PAGE - number()));
    write64(BOARD_FSENCR + FSENCR_PAGES, below(50) ? below(3) : number());
    write64(BOARD_FSENCR + FSENCR_KEY, below(2));
    write64(BOARD_FSENCR + FSENCR_COMMAND,
            ONE_OF(FSENCR_INSTALL, FSENCR_STAMP, FSENCR_REKEY, below(FSENCR_RECLAIM + 2)));
}

/* A request that was never sent, and whose data the bench must look at all the same. */
static void use_mailbox(void) {
    static struct request requests[HARTS];
    struct request* request = &requests[read_mhartid()];
    *request =
        (struct request){.command = COMMAND(ONE_OF(number(), NVME_DATASET_MANAGEMENT, NVME_FORMAT), .nsid = number(),
                                            .cdw10 = number(), .cdw11 = number(), .cdw12 = number() % 2000),
                         .data = address(),
                         .length = number() % 100000,
                         .kind = number(),
                         .drive = number()};
    request->status = request->command.opcode == NVME_READ ? NVME_INVALID_FIELD : number(); /* or it is a finding */
    write64(BOARD_MAILBOX + MAILBOX_ANNOUNCE, (uintptr_t)request);
    write64(BOARD_MAILBOX + ONE_OF(MAILBOX_TAKE, MAILBOX_MEASURE, MAILBOX_COUNT), ONE_OF(number(), address()));
    write64(BOARD_MAILBOX + MAILBOX_DONE, (uintptr_t)request);
}

static void (*const steps[])(void) = {
    touch_any,      touch_any,   touch_any,      touch_any,
    touch_oddly,    touch_oddly, touch_oddly,    load_through_any_table,
    jump_to_device, set_timer,   command_fsencr, use_mailbox,
};

static bool has_drive(void) {
    return read64(BOARD_INVENTORY + INVENTORY_DRIVES) > 0;
}

/* Without the timer, which is not to be trusted. */
static void meet(void) {
    for (const uint32_t all = (arrivals++ / HARTS + 1) * HARTS; arrivals < all;) {
    }
}

static void tidy_up(void) {
    for (uint32_t slot = 1; has_drive() && slot <= BOARD_MAX_DRIVES; ++slot)
        write16(BOARD_ECAM + (slot << 15) + PCI_COMMAND, 0);
    for (const uint64_t start = read_minstret(); read_minstret() - start < 200000;) { /* for DMA that is under way */
    }
    for (uint32_t context = 0; context < 2 * HARTS; ++context)
        write64(BOARD_PLIC + PLIC_ENABLE + context * PLIC_ENABLE_STRIDE, 0);
    write64(BOARD_CLINT + CLINT_MTIME, 0);
    write8(BOARD_UART + UART_LCR, 0);
    write8(BOARD_UART + UART_MCR, 0);
}

/* First, as the harts soon stop the drive. */
static void start_dma(void) {
    for (uint32_t count = 0; has_drive() && count < DMA_COMMANDS; ++count) {
        struct nvme_command command = block_command(ONE_OF(NVME_READ, NVME_WRITE), below(64), 1 + below(16));
        command.prp1 = place() & -4;
        command.prp2 = place() & -(uint64_t)PAGE;
        submit(IO, command);
    }
}

static bool abuse_board(uint32_t hart) {
    interrupts_mask();
    meet();
    if (hart == 0)
        start_dma();
    else
        seed_dice(~seed);
    meet();
    for (uint32_t step = 0; step < STEPS; ++step)
        survive(steps[below(COUNT(steps))]);
    meet();
    if (hart == 0)
        tidy_up();
    meet();
    interrupts_start();
    return true;
}

TEST("after any abuse of the board, its timer, its memory and its drive work") {
    seed = read_seed();
    pmem_size = read64(BOARD_INVENTORY + INVENTORY_PMEM_SIZE);
    void* const witness = (void*)(HOST_ARENA - PAGE);
    fill_blocks(witness, 0, BLOCKS_PER_PAGE, 1);
    for (uint32_t round = 1; round <= ROUNDS; ++round) {
        on_both_harts(abuse_board);
        before_each_test();
        CHECK(holds_blocks(witness, 0, BLOCKS_PER_PAGE, 1));
    }
    putchar('\n');
}
