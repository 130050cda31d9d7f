#include "firmware/host/kernel/core/calls.h"

#include "firmware/abi/mailbox.h"
#include "firmware/host/kernel/core/process.h"
#include "firmware/host/kernel/files/calls.h"
#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/pmo/calls.h"
#include "firmware/host/kernel/posix/calls.h"

#include <stdio.h>

enum { SECRET_DEPTH = 10 << 10 }; /* of the stack, below a system call that handles keys */

static uintptr_t posted_call;

void post_to_server(struct process* server, uintptr_t call) {
    posted_call = call;
    wake_threads(server, (uintptr_t)&posted_call, 1);
}

static uintptr_t take_posted_call(const struct process* process) {
    require(process->is_server, ERROR_DENIED);
    const uintptr_t call = posted_call;
    posted_call = 0;
    if (!call)
        thread_await((uintptr_t)&posted_call);
    return call;
}

void console_print(struct space* space, uintptr_t text, uint64_t size) {
    for (uint64_t index = 0; index < size; ++index)
        putchar(*space_reach(space, text + index, PAGE_READ));
}

static void sleep_on(struct space* space, uintptr_t address, uint32_t value) {
    require(address % sizeof value == 0, ERROR_INVALID);
    if (*(volatile uint32_t*)space_reach(space, address, PAGE_READ) == value)
        thread_await(address);
}

static void wait_for_child(struct space* space, uint32_t id, uintptr_t answer) {
    require(answer % sizeof(int) == 0, ERROR_INVALID);
    space_reach(space, answer, PAGE_WRITE); /* A bad address must not lose the child. */
    struct process* child = process_child(id);
    require(child, ERROR_INVALID);
    if (process_reap(child))
        copy_to_user(space, answer, &child->status, sizeof child->status);
}

static uintptr_t map(struct process* process, int64_t descriptor, uint64_t offset, uint64_t size, uint64_t protection) {
    require(offset % PAGE_SIZE == 0 && size > 0 && protection > 0 && protection <= (MAP_READ | MAP_WRITE),
            ERROR_INVALID);
    const bool writes = protection & MAP_WRITE;
    struct object* object =
        descriptor == -1
            ? NULL
            : descriptor_get(&process->descriptors, descriptor, OPEN_READ | (writes ? OPEN_WRITE : 0))->object;
    require(!object || object->kind->page, ERROR_BAD_DESCRIPTOR);
    const uintptr_t start = space_find_room(&process->space, size);
    space_map(&process->space, start, size, PAGE_READ | (writes ? PAGE_WRITE : 0), object, offset / PAGE_SIZE);
    return start;
}

static int64_t dispatch(struct thread* thread, uint64_t number, const uint64_t* a) {
    struct process* process = thread->process;
    switch (number) {
    case CALL_EXIT:
        process_end(process, (int)a[0] < 0 || a[0] > UINT8_MAX ? UINT8_MAX : a[0]);
        return 0;
    case CALL_FORK:
        return process_fork(a[0], a[1])->id;
    case CALL_WAIT:
        wait_for_child(&process->space, a[0], a[1]);
        return 0;
    case CALL_BECOME:
        process_become(a[0], a[1]);
        return 0;
    case CALL_THREAD_START:
        return thread_create(a[0], a[1], a[2]);
    case CALL_THREAD_EXIT:
        thread->state = THREAD_ENDED;
        return 0;
    case CALL_THREAD_JOIN:
        thread_join(a[0]);
        return 0;
    case CALL_SLEEP_ON:
        sleep_on(&process->space, a[0], a[1]);
        return 0;
    case CALL_WAKE:
        wake_threads(process, a[0], a[1]);
        return 0;
    case CALL_CATCH:
        process->catcher = a[0];
        return 0;
    case CALL_PRINT:
        console_print(&process->space, a[0], a[1]);
        return 0;
    case CALL_MEASURE:
        write64(BOARD_MAILBOX + MAILBOX_MEASURE, a[0]);
        return 0;
    case CALL_SERVE:
        return take_posted_call(process);
    case CALL_NEEDS_FLUSH:
        return read64(BOARD_INVENTORY + INVENTORY_PMEM_NEEDS_FLUSH);
    case CALL_MMAP:
        return map(process, a[0], a[1], a[2], a[3]);
    case CALL_MUNMAP:
        require(a[0] % PAGE_SIZE == 0 && USER_MAPPINGS <= a[0] && a[0] < USER_OBJECTS && a[1] <= USER_OBJECTS - a[0],
                ERROR_INVALID);
        return -space_unmap(&process->space, a[0], a[1]);
    case CALL_MSYNC:
        this_hart()->may_overlap = true;
        space_sync(&process->space, a[0], a[1]);
        return 0;
    case CALL_CLOSE:
        return -descriptor_close(&process->descriptors, a[0]);
    default:
        if (number < CALL_PMO_CREATE || number > CALL_PSYNC)
            return file_call(process, number, a);
        pmo_call(process, number, a);
        return 0;
    }
}

static void make_call(void* result) {
    struct thread* thread = this_hart()->thread;
    const uint64_t number = thread->frame.x[REGISTER_A7], *arguments = &thread->frame.x[REGISTER_A0];
    const uint64_t first_own = thread->process->is_posix ? POSIX_OWN_CALLS : 0;
    *(int64_t*)result =
        number < first_own ? posix_call(number, arguments) : dispatch(thread, number - first_own, arguments);
}

static void system_call(struct thread* thread) {
    int64_t result = 0;
    const int error = attempt(make_call, &result);
    if (this_hart()->has_secrets)
        scrub_stack(SECRET_DEPTH);
    this_hart()->has_secrets = false;
    thread->wakeup = WAKEUP_NONE;
    if (thread->state == THREAD_WAITING)
        return;
    thread->frame.x[REGISTER_A0] = error ? -error : result;
    thread->frame.pc += sizeof(uint32_t);
}

struct page_fault {
    uintptr_t address;
    uint32_t right;
};

static void serve_page_fault(void* page_fault) {
    const struct page_fault* fault = page_fault;
    this_hart()->may_overlap = true;
    space_reach(&this_process()->space, fault->address, fault->right);
}

static void grant_fpu(void* first_user) {
    struct thread* thread = first_user;
    thread->fpu = fpu_create();
    fpu_enter(thread->fpu);
}

static int serve_fault(struct thread* thread, uint64_t cause, uintptr_t address) {
    switch (cause) {
    case CAUSE_FETCH_PAGE:
        return attempt(serve_page_fault, &(struct page_fault){address, PAGE_EXECUTE});
    case CAUSE_LOAD_PAGE:
        return attempt(serve_page_fault, &(struct page_fault){address, PAGE_READ});
    case CAUSE_STORE_PAGE:
        return attempt(serve_page_fault, &(struct page_fault){address, PAGE_WRITE});
    case CAUSE_FETCH_ACCESS:
    case CAUSE_LOAD_ACCESS:
    case CAUSE_STORE_ACCESS:
        note_bus_error(space_translate(&thread->process->space, address));
        return ERROR_BUS;
    case CAUSE_LOAD_MISALIGNED:
    case CAUSE_STORE_MISALIGNED:
        return ERROR_BAD_ADDRESS;
    case CAUSE_ILLEGAL_INSTRUCTION: /* One that the FPU does not know either will trap again. */
        return thread->fpu ? ERROR_ILLEGAL : attempt(grant_fpu, thread);
    default:
        return ERROR_ILLEGAL;
    }
}

void serve_trap(struct thread* thread, uint64_t cause, uintptr_t address) {
    if (cause == CAUSE_USER_CALL) {
        system_call(thread);
    } else {
        const int error = serve_fault(thread, cause, address);
        if (error)
            process_fault(thread, error, address);
    }
    this_hart()->may_overlap = false;
}
