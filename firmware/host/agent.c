/* The host's stock firmware: it passes the requests that come through the mailbox to the NVMe driver. */
#include "firmware/host/machine.h"
#include "firmware/host/nvme_driver.h"
#include "firmware/host/program.h"

#include <string.h>

static uint32_t harts;
/* A request that may sleep, and so cannot be served in the interrupt handler. One comes at a time. */
static struct request* volatile chore;

static void report_done(struct request* request) {
    write64(BOARD_MAILBOX + MAILBOX_DONE, (uintptr_t)request);
}

static void take_request(void) {
    struct request* request = (struct request*)read64(BOARD_MAILBOX + MAILBOX_TAKE + read_mhartid() * MAILBOX_STRIDE);
    if (request && request->kind <= REQUEST_ADMIN)
        nvme_submit(request, report_done);
    else if (request)
        chore = request;
}

static enum nvme_status execute_for_program(struct request* request) {
    write64(BOARD_MAILBOX + MAILBOX_ANNOUNCE, (uintptr_t)request);
    const enum nvme_status status = nvme_execute(request);
    report_done(request);
    return status;
}

static int run_program(const struct request* request) {
    static const struct services services = {.execute = execute_for_program};
    char* argv[AGENT_MOST_ARGUMENTS + 1] = {NULL};
    const int argc = least(request->command.cdw10, AGENT_MOST_ARGUMENTS);
    char* next = (char*)request->data;
    for (int index = 0; index < argc; next += strlen(next) + 1)
        argv[index++] = next;
    __asm__ volatile("fence.i" ::: "memory");
    return ((__typeof__(program_main)*)request->command.prp1)(argc, argv, &services);
}

static void do_chore(struct request* request) {
    const char* error = NULL;
    if (request->kind == REQUEST_CONNECT)
        error = nvme_connect(harts);
    else if (request->kind == REQUEST_SHUT_DOWN)
        error = nvme_shut_down();
    else
        request->result = run_program(request);
    if (error)
        puts(error);
    request->status = error ? NVME_INTERNAL_ERROR : NVME_SUCCESS;
    chore = NULL;
    report_done(request);
}

void boot(uint64_t hart, const void* device_tree, uintptr_t next_stage) {
    (void)next_stage;
    if (hart == 0)
        harts = machine_count_harts(device_tree);
    interrupt_attach(BOARD_IRQ_MAILBOX + hart, take_request);
    interrupts_start();
    for (;;) {
        SLEEP_UNTIL(hart == 0 && chore);
        do_chore(chore);
    }
}
