/* Where the agent enters the kernel, with a request of the bench's. */
#include "firmware/host/kernel/core/calls.h"
#include "firmware/host/kernel/core/process.h"
#include "firmware/host/kernel/files/mount.h"
#include "firmware/host/kernel/memory/frames.h"
#include "firmware/host/program.h"

enum { STACK_SIZE = 32 << 10 };

/* The harts' stacks follow the image, and then the frames. */
extern uint8_t image_end[];

static struct kernel_request* order;
static const struct kernel_services* agent;
static struct process *server, *awaited;

/* The bench's requests, which the server has mapped at USER_MAPPINGS. */
static uint8_t* buffer_page(struct object* object, uint64_t index) {
    (void)object;
    return (uint8_t*)BOARD_RAM + AGENT_BUFFERS + index * PAGE_SIZE;
}

static struct object buffers = {.kind = &(const struct object_kind){.page = buffer_page}, .references = 1};

static uintptr_t stack_end(uint32_t hart) {
    return (uintptr_t)image_end + (hart + 1UL) * STACK_SIZE;
}

static void arrive(void) {
    if (!this_hart()->space)
        page_table_enter(NULL);
    fpu_turn_off(); /* A bare program may have left it on. */
    forget_lost_writes();
    kernel_lock();
}

static void run_secondary_hart(void) {
    arrive();
    scheduler_join();
    kernel_unlock();
}

static void enter_from_agent(uint32_t hart, void* nothing) {
    (void)nothing;
    hart_supervise(hart, run_secondary_hart, stack_end(hart));
}

static void start_hart(uint32_t hart) {
    agent->call_on_hart(hart, enter_from_agent, NULL);
}

static void serve_page_request(struct page_request* request) {
    space_reach(&server->space, request->address, request->is_write ? PAGE_WRITE : PAGE_READ);
    request->entry = (uintptr_t)page_table_reach(server->space.root, request->address);
}

static void begin(void* nothing) {
    (void)nothing;
    if (order->order == KERNEL_SERVE) {
        require(server->threads != 0, -server->status);
        awaited = server;
        post_to_server(server, USER_MAPPINGS + (uintptr_t)(order + 1) - BOARD_RAM - AGENT_BUFFERS);
    } else if (order->order == KERNEL_FAULT) {
        require(server->threads != 0, -server->status);
        awaited = server;
        serve_page_request((struct page_request*)(order + 1));
    } else if (order->order == KERNEL_START) {
        files_start();
        awaited = server = process_start((const struct user_program*)(order + 1));
        server->is_server = true;
        space_map(&server->space, USER_MAPPINGS, AGENT_BUFFERS_SIZE, PAGE_READ | PAGE_WRITE, &buffers, 0);
    } else {
        awaited = process_start((const struct user_program*)(order + 1));
    }
}

static void serve_request(void) {
    arrive();
    latest_bus_error = 0;
    order->status = -attempt(begin, NULL);
    if (order->status == 0) {
        scheduler_run(start_hart);
        order->status = awaited->status;
        order->pc = awaited->fault_pc;
        order->address = awaited->fault_address;
        if (awaited != server)
            awaited->id = 0;
    }
    order->bus_error = latest_bus_error;
    kernel_unlock();
}

void kernel_main(struct kernel_request* request, const struct kernel_services* services) {
    order = request;
    agent = services;
    if (hart_count == 0) {
        hart_count = services->harts;
        frames_start(stack_end(hart_count - 1), services->ram_end);
        page_table_start();
    }
    hart_supervise(0, serve_request, stack_end(0));
}
