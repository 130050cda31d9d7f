#include "firmware/host/block/io.h"

#include "firmware/host/block/task.h"
#include "firmware/host/machine.h"
#include "firmware/host/nvme_driver.h"

enum { COMMANDS = 192 };
static_assert((int)COMMANDS <= AGENT_QUEUE_DEPTH, "the driver's limit");

struct command {
    struct link link;
    struct io_group* group;
    struct request request;
    uint64_t prp_list[IO_MOST_PAGES + 1];
};

static struct hart {
    _Alignas(BOARD_CACHE_LINE) struct list in_flight;
    struct list free, waiters;
    uint32_t created;
    uint32_t in_driver;
    struct command commands[COMMANDS];
} harts[BOARD_MAX_HARTS];

static uint32_t stopped;

static struct command* take_command(struct hart* hart) {
    while (list_is_empty(&hart->free) && hart->created == COMMANDS)
        task_wait(&hart->waiters);
    return list_is_empty(&hart->free) ? &hart->commands[hart->created++] : list_pop(&hart->free);
}

static void submit(struct hart* hart, struct request* request) {
    interrupts_mask();
    __atomic_store_n(&hart->in_driver, true, __ATOMIC_SEQ_CST);
    if (io_is_stopped()) {
        request->status = NVME_ABORTED_BY_HOST;
        request->finished = true;
    } else {
        nvme_submit(request, NULL);
    }
    __atomic_store_n(&hart->in_driver, false, __ATOMIC_RELEASE);
    interrupts_unmask();
}

void io_start(struct io_group* group, const struct request* request) {
    struct hart* hart = &harts[read_mhartid()];
    ++group->pending;
    struct command* command = take_command(hart);
    list_append(&hart->in_flight, command);
    command->group = group;
    task_unlock();
    command->request = *request;
    if (request->length <= IO_MOST_PAGES * NVME_PAGE_SIZE)
        command->request.prp_list = (uintptr_t)command->prp_list;
    submit(hart, &command->request);
    task_lock();
}

static bool has_finished(const struct command* command) {
    return __atomic_load_n(&command->request.finished, __ATOMIC_ACQUIRE);
}

bool io_is_due(void) {
    const struct command* command = list_first(&harts[read_mhartid()].in_flight);
    while (command && !has_finished(command))
        command = list_next(command);
    return command;
}

void io_reap(void) {
    struct hart* hart = &harts[read_mhartid()];
    for (struct command *command = list_first(&hart->in_flight), *next; command; command = next) {
        next = list_next(command);
        if (!has_finished(command))
            continue;
        struct io_group* group = command->group;
        if (group->status == NVME_SUCCESS)
            group->status = command->request.status & NVME_STATUS_MASK;
        group->result = command->request.result;
        if (--group->pending == 0)
            task_wake(&group->waiters);
        list_remove(&hart->in_flight, command);
        list_prepend(&hart->free, command);
        task_wake(&hart->waiters);
    }
}

enum nvme_status io_wait(struct io_group* group) {
    while (group->pending > 0)
        task_wait(&group->waiters);
    return group->status;
}

static struct request request_for(const struct volume* volume, enum nvme_io_opcode opcode, void* data, size_t size) {
    return (struct request){.kind = REQUEST_IO,
                            .drive = volume->drive,
                            .command = {.opcode = opcode, .nsid = volume->nsid},
                            .data = (uintptr_t)data,
                            .length = size};
}

void io_move(struct io_group* group, const struct volume* volume, enum nvme_io_opcode opcode, uint64_t first,
             uint64_t count, void* memory) {
    for (uint64_t done = 0, part; done < count; done += part) {
        part = least(count - done, IO_MOST_PAGES * PAGE_SECTORS);
        struct request request = request_for(volume, opcode, (uint8_t*)memory + done * SECTOR_SIZE, part * SECTOR_SIZE);
        request.command.cdw10 = first + done;
        request.command.cdw11 = (first + done) >> 32;
        request.command.cdw12 = part - 1;
        io_start(group, &request);
    }
}

enum nvme_status io_execute(const struct request* request) {
    struct io_group group = {0};
    io_start(&group, request);
    return io_wait(&group);
}

enum nvme_status io_transfer(const struct volume* volume, enum nvme_io_opcode opcode, uint64_t first, uint64_t count,
                             void* memory) {
    struct io_group group = {0};
    io_move(&group, volume, opcode, first, count, memory);
    return io_wait(&group);
}

enum nvme_status io_deallocate(const struct volume* volume, uint64_t first, uint32_t count) {
    struct nvme_range range = {.lba = first, .blocks = count};
    struct request request = request_for(volume, NVME_DATASET_MANAGEMENT, &range, sizeof range);
    request.command.cdw11 = NVME_DSM_DEALLOCATE;
    return io_execute(&request);
}

enum nvme_status io_flush(const struct volume* volume) {
    const struct request request = request_for(volume, NVME_FLUSH, NULL, 0);
    return volume->has_write_cache ? io_execute(&request) : NVME_SUCCESS;
}

void io_set_stopped(bool stop) {
    __atomic_store_n(&stopped, stop, __ATOMIC_SEQ_CST);
}

bool io_is_stopped(void) {
    return __atomic_load_n(&stopped, __ATOMIC_SEQ_CST);
}

bool io_is_in_driver(void) {
    for (const struct hart* hart = harts; hart < harts + BOARD_MAX_HARTS; ++hart)
        if (__atomic_load_n(&hart->in_driver, __ATOMIC_SEQ_CST))
            return true;
    return false;
}
