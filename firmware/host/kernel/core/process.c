#include "firmware/host/kernel/core/process.h"

#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/memory/frames.h"
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/start.h"

#include <string.h>

static struct process processes[SYSTEM_MOST_PROCESSES];
static uint32_t latest_id;
static struct pool thread_pool = {.size = sizeof(struct thread)};

#define EACH_PROCESS(name)                                                                                             \
    for (struct process * (name) = processes; (name) < processes + SYSTEM_MOST_PROCESSES; ++(name))

/* There is as much unmapped below each stack. */
static uintptr_t stack_of(uint32_t number) {
    return USER_STACKS + (2 * number + 1UL) * SYSTEM_STACK_SIZE;
}

static struct thread* add_thread(struct process* process, uint32_t number, const struct frame* frame) {
    struct thread* thread = pool_take(&thread_pool);
    thread->frame = *frame;
    thread->process = process;
    thread->number = number;
    thread->id = process->id;
    process->threads |= 1UL << number;
    thread_make_ready(thread);
    return thread;
}

/* The thread's memory is set aside first, so that nothing can fail once the FPU's state has been taken. */
static struct thread* add_copy_of_caller(struct process* process, uint32_t number) {
    const struct thread* caller = this_hart()->thread;
    pool_reserve(&thread_pool);
    struct fpu_state* fpu = caller->fpu ? fpu_copy(caller->fpu) : NULL;
    struct thread* thread = add_thread(process, number, &caller->frame);
    thread->fpu = fpu;
    thread->frame.x[REGISTER_A0] = 0;
    thread->frame.pc += sizeof(uint32_t);
    return thread;
}

static uint32_t new_id(void) {
    return latest_id = latest_id % INT32_MAX + 1;
}

static uintptr_t make_stack(struct process* process, uint32_t number) {
    space_unmap(&process->space, stack_of(number), SYSTEM_STACK_SIZE);
    space_map(&process->space, stack_of(number), SYSTEM_STACK_SIZE, PAGE_READ | PAGE_WRITE, NULL, 0);
    return stack_of(number) + SYSTEM_STACK_SIZE;
}

/* An error in writing its files back becomes its status. */
static void release_resources(struct process* process) {
    const int unmapped = space_clear(&process->space), closed = descriptors_clear(&process->descriptors);
    const int left = process->posix.directory ? object_put(process->posix.directory) : 0;
    if (process->status == 0)
        process->status = -first_error(unmapped, first_error(closed, left));
    wipe(&process->credentials, sizeof process->credentials);
}

static void discard_if_empty(void* new_process) {
    struct process* process = new_process;
    if (process->threads == 0) {
        release_resources(process);
        process->id = 0;
    }
}

static struct process* new_process(void) {
    EACH_PROCESS(process) {
        if (process->id != 0)
            continue;
        *process = (struct process){.id = new_id(), .space = process->space};
        defer(discard_if_empty, process);
        space_prepare(&process->space);
        return process;
    }
    fail(ERROR_TOO_MANY);
}

/* Returns the stack pointer, at which the array of pointers to them lies. */
static uintptr_t push_arguments(struct space* space, uintptr_t top, const char* text, uint32_t count) {
    const uintptr_t array = (top - PROGRAM_MOST_ARGUMENT_BYTES - (count + 1) * sizeof(uintptr_t)) & -16UL;
    for (uint32_t index = 0; index < count; ++index) {
        const size_t size = strlen(text) + 1;
        top -= size;
        copy_to_user(space, top, text, size);
        copy_to_user(space, array + index * sizeof top, &top, sizeof top);
        text += size;
    }
    return array;
}

struct process* process_start(const struct user_program* program) {
    struct process* process = new_process();
    const char* bytes = (const char*)(program + 1);
    for (uint32_t index = 0; index < program->segment_count; ++index) {
        const struct user_segment* segment = &program->segments[index];
        require(USER_IMAGE <= segment->address && segment->address <= USER_IMAGE_END &&
                    segment->memory_size <= USER_IMAGE_END - segment->address,
                ERROR_BAD_ADDRESS);
        space_load(&process->space, segment->address, segment->memory_size, bytes, segment->size,
                   program->entry - segment->address < segment->memory_size);
        bytes += segment->size;
    }
    struct frame frame = {.pc = program->entry};
    process->credentials.user = process->credentials.group = ORDINARY_USER;
    if (program->elf_header) {
        frame.x[REGISTER_SP] = posix_start(process, program, bytes);
    } else {
        frame.x[REGISTER_A0] = program->argument_count;
        frame.x[REGISTER_A1] = frame.x[REGISTER_SP] =
            push_arguments(&process->space, make_stack(process, 0), bytes, program->argument_count);
    }
    process->is_trusted = true;
    add_thread(process, 0, &frame);
    return process;
}

static void require_identity(uint32_t user, uint32_t group) {
    const struct credentials* own = &this_process()->credentials;
    require(this_process()->is_trusted || own->user == ADMINISTRATOR || (own->user == user && own->group == group),
            ERROR_DENIED);
}

struct thread* process_fork(uint32_t user, uint32_t group) {
    const struct thread* caller = this_hart()->thread;
    require_identity(user, group);
    struct process* child = new_process();
    space_copy(&child->space, &caller->process->space);
    descriptors_copy(&child->descriptors, &caller->process->descriptors);
    if (user == caller->process->credentials.user)
        child->credentials = caller->process->credentials;
    child->credentials.user = user;
    child->credentials.group = group;
    child->parent = caller->process;
    child->is_posix = caller->process->is_posix;
    child->posix = caller->process->posix;
    child->posix.ticks = 0;
    if (child->posix.directory)
        ++child->posix.directory->references;
    return add_copy_of_caller(child, caller->number);
}

struct process* process_child(int64_t id) {
    struct process* found = NULL;
    EACH_PROCESS(child) {
        if (child->id == 0 || (child->id != id && id != ANY_CHILD) || child->parent != this_process())
            continue;
        found = child;
        if (id != ANY_CHILD || child->threads == 0)
            break;
    }
    return found;
}

bool process_reap(struct process* child) {
    if (child->threads != 0)
        thread_await((uintptr_t)child->parent);
    else
        child->id = 0;
    return child->threads == 0;
}

void process_become(uint32_t user, uint32_t group) {
    require_identity(user, group);
    this_process()->credentials.user = user;
    this_process()->credentials.group = group;
}

void process_end(struct process* process, int status) {
    if (process->is_ending)
        return;
    process->status = status;
    process->is_ending = true;
    wake_all_threads(process);
}

void process_fault(struct thread* thread, int error, uintptr_t address) {
    struct process* process = thread->process;
    if (process->catcher && !process->is_ending) {
        thread->frame.pc = process->catcher;
        thread->frame.x[REGISTER_A0] = -error;
        thread->frame.x[REGISTER_A1] = address;
        process->catcher = 0;
    } else if (!process->is_ending) {
        process->fault_pc = thread->frame.pc;
        process->fault_address = address;
        process_end(process, -error);
    }
}

bool process_end_deadlock(void) {
    bool found = false;
    EACH_PROCESS(process) {
        if (process->threads != 0 && !process->is_server) {
            process_end(process, -ERROR_DEADLOCK);
            found = true;
        }
    }
    return found;
}

static uint32_t vacant_number(const struct process* process) {
    const uint64_t vacant = ~(process->threads | process->unjoined);
    require(vacant != 0, ERROR_TOO_MANY);
    return __builtin_ctzl(vacant);
}

struct thread* thread_clone(void) {
    struct thread* thread = add_copy_of_caller(this_process(), vacant_number(this_process()));
    thread->id = new_id();
    return thread;
}

uint32_t thread_create(uintptr_t pc, uint64_t first, uint64_t second) {
    struct process* process = this_process();
    const uint32_t number = vacant_number(process);
    struct frame frame = {.pc = pc};
    frame.x[REGISTER_SP] = make_stack(process, number);
    frame.x[REGISTER_A0] = first;
    frame.x[REGISTER_A1] = second;
    add_thread(process, number, &frame);
    process->unjoined |= 1UL << number;
    return number;
}

void thread_join(uint64_t number) {
    struct process* process = this_process();
    require(number < SYSTEM_MOST_THREADS && process->unjoined >> number & 1, ERROR_INVALID);
    if (process->threads >> number & 1)
        thread_await((uintptr_t)&process->threads);
    else
        process->unjoined &= ~(1UL << number);
}

static void disown_children(const struct process* process) {
    EACH_PROCESS(child) {
        if (child->id == 0 || child->parent != process)
            continue;
        child->parent = NULL;
        process_end(child, -ERROR_ORPHANED);
        if (child->threads == 0)
            child->id = 0;
    }
}

/* Its stack stays until the number is used again. */
void thread_retire(struct thread* thread) {
    struct process* process = thread->process;
    process->threads &= ~(1UL << thread->number);
    wake_threads(process, (uintptr_t)&process->threads, UINT64_MAX);
    if (process->threads == 0) {
        process->is_ending = true;
        release_resources(process);
        disown_children(process);
        if (process->parent)
            wake_threads(process->parent, (uintptr_t)process->parent, UINT64_MAX);
        else if (!process->is_trusted)
            process->id = 0;
    }
    if (thread->fpu)
        fpu_destroy(thread->fpu);
    pool_give(&thread_pool, thread);
}
