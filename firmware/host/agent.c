/* The host's stock firmware: it passes the requests that come through the mailbox to the block layer and the NVMe
 * driver, carries them out on persistent memory, or enters the kernel with them. */
#include "firmware/host/block/block.h"
#include "firmware/host/machine.h"
#include "firmware/host/nvme_driver.h"
#include "firmware/host/program.h"
#include "firmware/runtime/copy.h"
#include "firmware/runtime/persist.h"

#include <string.h>

static uint32_t harts;
static bool loads_reads;
static uint64_t kernel_size; /* of the RAM that it has, once it has started */
/* A control request may sleep, and so cannot be served in the interrupt handler. One comes at a time. */
static struct request* volatile control_requests[BOARD_MAX_HARTS];

static void report_done(struct request* request) {
    write64(BOARD_MAILBOX + MAILBOX_DONE, (uintptr_t)request);
}

static void load_lines(void* read) {
    const struct request* request = read;
    const uintptr_t end = request->data + request->length;
    for (uintptr_t word = request->data; word < end; word += CACHE_LINE - word % CACHE_LINE)
        (void)*(volatile uint32_t*)word;
}

static void note_bus_error(struct request* request, uintptr_t address) {
    request->status = REQUEST_BUS_ERROR;
    request->command.prp2 = address;
}

/* As an application would use what it has read. Some memories check data only then. */
static void load_and_report(struct request* request) {
    const uintptr_t failed_at = request->status == NVME_SUCCESS ? catch_bus_error(load_lines, request) : 0;
    if (failed_at)
        note_bus_error(request, failed_at);
    report_done(request);
}

/* False if the hart's mailbox is empty. */
static bool take_request(uint32_t hart) {
    struct request* request = (struct request*)read64(BOARD_MAILBOX + hart * MAILBOX_STRIDE + MAILBOX_TAKE);
    if (!request)
        return false;
    if (loads_reads && request->kind == REQUEST_IO && request->command.opcode == NVME_READ) {
        block_submit_here(request, load_and_report);
    } else if (request->kind <= REQUEST_ADMIN) {
        block_submit(request, report_done);
    } else {
        if (request->kind == REQUEST_CONNECT)
            block_abort();
        control_requests[hart] = request;
    }
    return true;
}

__attribute__((flatten)) static void on_mailbox_interrupt(void* hart) {
    take_request((uintptr_t)hart);
}

static void execute_announced(void* request) {
    write64(BOARD_MAILBOX + MAILBOX_ANNOUNCE, (uintptr_t)request);
    block_execute(request);
    report_done(request);
}

static enum nvme_status execute_for_program(struct request* request) {
    call_to_completion(execute_announced, request);
    return request->status & NVME_STATUS_MASK;
}

/* For each hart, the function that a program or the kernel has asked it to call. */
static struct {
    void (*volatile work)(uint32_t, void*);
    void* argument;
    volatile uintptr_t failed_at;
} hart_calls[BOARD_MAX_HARTS];

static void make_hart_call(void* nothing) {
    (void)nothing;
    check_shared_bus_error();
    hart_calls[read_mhartid()].work(read_mhartid(), hart_calls[read_mhartid()].argument);
}

/* A bus error on one hart stops them all, as it may hold a lock that they wait for. */
static void serve_hart_call(uint32_t hart) {
    if ((hart_calls[hart].failed_at = catch_bus_error(make_hart_call, NULL)))
        share_bus_error(hart_calls[hart].failed_at, harts);
    __atomic_store_n(&hart_calls[hart].work, NULL, __ATOMIC_RELEASE);
}

static void join_hart_calls(void* count) {
    serve_hart_call(0);
    for (uint32_t hart = 1; hart < *(uint32_t*)count; ++hart)
        SLEEP_UNTIL(!hart_calls[hart].work);
    share_bus_error(0, 0);
}

static void call_on_hart(uint32_t hart, void (*work)(uint32_t, void*), void* argument) {
    hart_calls[hart].argument = argument;
    __atomic_store_n(&hart_calls[hart].work, work, __ATOMIC_RELEASE);
    wake_hart(hart);
}

/* A bus error is met again on this hart, so that it ends the program. */
static void on_harts(uint32_t count, void (*work)(uint32_t, void*), void* argument) {
    count = least(count > 0 ? count : 1, harts);
    for (uint32_t hart = 0; hart < count; ++hart)
        call_on_hart(hart, work, argument);
    call_to_completion(join_hart_calls, &count);
    for (uint32_t hart = 0; hart < count; ++hart)
        if (hart_calls[hart].failed_at)
            read8(hart_calls[hart].failed_at);
}

/* Up to the device tree. */
static uint64_t heap_size(void) {
    return read64(BOARD_INVENTORY + INVENTORY_RAM_SIZE) - AGENT_HEAP - (2 << 20);
}

static void enter_kernel(void* control_request) {
    const struct request* request = control_request;
    if (kernel_size == 0) {
        kernel_size = heap_size() / 4 * 3 & -(uint64_t)NVME_PAGE_SIZE;
        __asm__ volatile("fence.i" ::: "memory");
    }
    const struct kernel_services services = {call_on_hart, harts, BOARD_RAM + AGENT_HEAP + kernel_size};
    ((__typeof__(kernel_main)*)request->command.prp1)((void*)request->data, &services);
    for (uint32_t hart = 1; hart < harts; ++hart)
        SLEEP_UNTIL(!hart_calls[hart].work);
}

static int run_program(const struct request* request) {
    const struct services services = {.execute = execute_for_program,
                                      .pmem = {.base = (uint8_t*)BOARD_PMEM,
                                               .size = read64(BOARD_INVENTORY + INVENTORY_PMEM_SIZE),
                                               .needs_flush = read64(BOARD_INVENTORY + INVENTORY_PMEM_NEEDS_FLUSH)},
                                      .on_harts = on_harts,
                                      .harts = harts,
                                      .heap = (uint8_t*)BOARD_RAM + AGENT_HEAP + kernel_size,
                                      .heap_size = heap_size() - kernel_size};
    char* argv[AGENT_MOST_ARGUMENTS + 1] = {NULL};
    const int argc = least(request->command.cdw10, AGENT_MOST_ARGUMENTS);
    char* next = (char*)request->data;
    for (int index = 0; index < argc; next += strlen(next) + 1)
        argv[index++] = next;
    __asm__ volatile("fence.i" ::: "memory");
    const int status = ((__typeof__(program_main)*)request->command.prp1)(argc, argv, &services);
    machine_check_stacks();
    return status;
}

static void carry_out(void* control_request) {
    struct request* request = control_request;
    uint8_t* const memory = (uint8_t*)request->command.prp1;
    const uint32_t length = request->command.cdw10;
    const char* error = NULL;
    if (request->kind == REQUEST_CONNECT)
        error = block_connect(harts);
    else if (request->kind == REQUEST_SHUT_DOWN)
        error = block_shut_down();
    else if (request->kind == REQUEST_RUN)
        request->result = run_program(request);
    else if (request->kind == REQUEST_KERNEL)
        call_to_completion(enter_kernel, request);
    else if (request->kind == REQUEST_LOAD)
        copy_bytes((uint8_t*)request->data, memory, length);
    else if (request->kind == REQUEST_STORE)
        copy_bytes(memory, (uint8_t*)request->data, length);
    else if (request->kind == REQUEST_CLEAN)
        cache_clean(memory, length);
    else
        cache_flush(memory, length);
    persist_fence();
    if (error)
        puts(error);
    request->status = error ? NVME_INTERNAL_ERROR : NVME_SUCCESS;
}

/* Work that was abandoned may have left write-backs on their way, which fail in their turn. */
static void forget_lost_writes(void* nothing) {
    (void)nothing;
    persist_fence();
}

static void serve_control_request(struct request* request) {
    const uintptr_t failed_at = catch_bus_error(carry_out, request);
    if (failed_at) {
        catch_bus_error(forget_lost_writes, NULL);
        note_bus_error(request, failed_at);
    }
    control_requests[read_mhartid()] = NULL;
    report_done(request);
}

/* With interrupts masked, serves the drives and the mailbox until this hart has something to do that may sleep. */
__attribute__((flatten)) static void serve_devices(uint32_t hart) {
    while (!control_requests[hart] && !hart_calls[hart].work) {
        wait_for_interrupt();
        /* A completion is mostly answered with a new request, so one wake-up serves both. */
        const bool has_reaped = hart == 0 && nvme_poll();
        interrupts_polled(hart, take_request(hart) || has_reaped);
    }
}

void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    (void)next_stage;
    if (hart == 0) {
        harts = machine_count_harts(device_tree);
        loads_reads = read64(BOARD_INVENTORY + INVENTORY_LOAD_READS);
    }
    block_start();
    interrupt_attach(BOARD_IRQ_MAILBOX + hart, on_mailbox_interrupt, (void*)hart);
    interrupts_start();
    for (;;) {
        interrupts_mask();
        serve_devices(hart);
        interrupts_unmask();
        if (control_requests[hart]) {
            serve_control_request(control_requests[hart]);
        } else {
            __asm__ volatile("fence.i" ::: "memory");
            serve_hart_call(hart);
            wake_hart(0);
        }
    }
}
