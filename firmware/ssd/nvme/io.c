#include "firmware/ssd/nvme/io.h"

#include "firmware/abi/security.h"
#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/namespaces.h"
#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/security/security.h"

static struct semaphore gate = {.available = SSD_MAX_COMMAND_SLOTS};

/* Tasks for the pages of long commands. Reads have their own, so that they never queue behind a full buffer. */
static struct semaphore readers[SSD_MAX_CORES] = {[0 ... 7] = {.available = 128}},
                        writers[SSD_MAX_CORES] = {[0 ... 7] = {.available = 32}};

void io_pause(void) {
    semaphore_take(&gate, SSD_MAX_COMMAND_SLOTS);
}

void io_resume(void) {
    semaphore_give(&gate, SSD_MAX_COMMAND_SLOTS);
}

struct page_job {
    struct command* command;
    struct page_access access;
};
static_assert(sizeof(struct page_job) <= TASK_ARGUMENT_SIZE, "a task's argument");

static bool is_read(const struct command* command) {
    return command->entry->opcode == NVME_READ;
}

static struct semaphore* helpers_for(const struct command* command) {
    return is_read(command) ? &readers[this_core()->index] : &writers[this_core()->index];
}

/* The first failure is the command's status. */
static void note(struct command* command, enum nvme_status status) {
    if (command->stop == NVME_SUCCESS)
        command->stop = status;
}

static uint64_t sector_at(const struct command* command, uint64_t lba) {
    return (uint64_t)namespace_of(command->entry->nsid)->first_page * SSD_SECTORS_PER_PAGE + lba;
}

/* Pages fail in any order, and the error log is to have the lowest block. */
RARE static void fail_at(struct command* command, enum nvme_status status, uint64_t lba) {
    note(command, status);
    if (command->stop == status && (command->bad_block == 0 || lba < command->bad_block - 1))
        command->bad_block = lba + 1;
}

static void note_access(struct command* command, enum nvme_status status, const struct page_access* access) {
    if (status != NVME_SUCCESS)
        fail_at(command, status, (uint64_t)access->page * SSD_SECTORS_PER_PAGE + access->first - sector_at(command, 0));
}

static void access_page(struct command* command, struct page_access* access) {
    if (command->stop == NVME_SUCCESS)
        note_access(command, is_read(command) ? buffer_read(access) : buffer_write(access), access);
}

STAGE static void page_task(void* argument) {
    struct page_job* job = argument;
    access_page(job->command, &job->access);
    semaphore_give(helpers_for(job->command), 1);
}

/* The sectors from `sector` to `end`, or to the end of its page. Sectors count from logical page 0. */
static struct page_access access_at(const struct command* command, uint64_t sector, uint64_t end) {
    const uint8_t first = sector % SSD_SECTORS_PER_PAGE;
    return (struct page_access){
        .page = sector / SSD_SECTORS_PER_PAGE,
        .first = first,
        .count = least(end - sector, SSD_SECTORS_PER_PAGE - first),
        .key_slot = command->entry->cdw2,
        .durable = (command->entry->cdw12 & NVME_IO_FUA) ||
                   (command->entry->opcode != NVME_READ && !features_write_cache_enabled()),
    };
}

static bool check_range(struct command* command, uint64_t lba, uint64_t blocks) {
    const uint64_t size = namespace_of(command->entry->nsid)->blocks;
    const bool fits = lba < size && blocks <= size - lba;
    if (!fits)
        fail_at(command, NVME_LBA_OUT_OF_RANGE, most(lba, size));
    return fits;
}

/* Each page has a task of its own. */
STAGE static void access_pages(struct command* command, uint64_t sector, uint64_t end) {
    struct prp_walk walk;
    struct group helpers = {0};
    note(command, prp_begin(&walk, command, (end - sector) * SSD_SECTOR_SIZE));
    while (sector < end && !command->stop) {
        struct page_access access = access_at(command, sector, end);
        note(command, prp_take(&walk, access.count * SSD_SECTOR_SIZE, &access.host));
        sector += access.count;
        semaphore_take(helpers_for(command), 1);
        *(struct page_job*)task_create(&helpers, page_task) = (struct page_job){command, access};
    }
    group_wait(&helpers, 0);
}

static enum nvme_status read_or_write(struct command* command) {
    const uint64_t lba = nvme_first_block(command->entry);
    const uint32_t blocks = nvme_block_count(command->entry);
    if (blocks * NVME_BLOCK_SIZE > MAX_TRANSFER)
        return NVME_INVALID_FIELD;
    if (!check_range(command, lba, blocks))
        return command->stop;

    const uint64_t sector = sector_at(command, lba);
    if (sector % SSD_SECTORS_PER_PAGE + blocks <= SSD_SECTORS_PER_PAGE) {
        struct page_access access = access_at(command, sector, sector + blocks);
        note(command, prp_single(command, blocks * NVME_BLOCK_SIZE, &access.host));
        access_page(command, &access);
    } else {
        const uint32_t home = buffer_visit(sector / SSD_SECTORS_PER_PAGE);
        access_pages(command, sector, sector + blocks);
        task_move(home);
    }

    if (command->stop == NVME_SUCCESS) {
        struct traffic* traffic = is_read(command) ? &retained->counts.read : &retained->counts.written;
        ++traffic->commands;
        traffic->blocks += blocks;
    }
    return command->stop;
}

/* Whole pages are unmapped. The parts of pages at either end go through the buffer. That could take
 * them on a drive that is worn out, and must refuse the rest, so such a drive does not begin. */
static void clear(struct command* command, uint64_t lba, uint64_t blocks) {
    if (blocks > 0 && collect_worn_out())
        fail_at(command, NVME_WRITE_FAULT, lba);
    for (uint64_t sector = sector_at(command, lba), end = sector + blocks; sector < end && !command->stop;) {
        struct page_access access = access_at(command, sector, end);
        if (access.count == SSD_SECTORS_PER_PAGE) {
            note_access(command, buffer_discard(access.page, end / SSD_SECTORS_PER_PAGE), &access);
            sector = end - end % SSD_SECTORS_PER_PAGE;
        } else {
            access.key_slot = NO_DATA;
            note_access(command, buffer_write(&access), &access);
            sector += access.count;
        }
    }
}

RARE static enum nvme_status write_zeroes(struct command* command) {
    if (check_range(command, nvme_first_block(command->entry), nvme_block_count(command->entry)))
        clear(command, nvme_first_block(command->entry), nvme_block_count(command->entry));
    return command->stop;
}

RARE static enum nvme_status manage_dataset(struct command* command) {
    const uint32_t count = nvme_range_count(command->entry);
    struct nvme_range* ranges = task_page();
    note(command, receive_into(command, ranges, count * sizeof *ranges));
    for (uint32_t index = 0; index < count; ++index)
        if (ranges[index].blocks > 0)
            check_range(command, ranges[index].lba, ranges[index].blocks);
    /* The other attributes are hints. */
    for (uint32_t index = 0; index < count && (command->entry->cdw11 & NVME_DSM_DEALLOCATE); ++index)
        clear(command, ranges[index].lba, ranges[index].blocks);
    return command->stop;
}

static enum nvme_status flush(void) {
    return has_volatile_buffer() ? buffer_drain_all() : NVME_SUCCESS;
}

static bool is_known(uint8_t opcode) {
    return opcode == NVME_FLUSH || opcode == NVME_WRITE || opcode == NVME_READ || opcode == NVME_WRITE_ZEROES ||
           opcode == NVME_DATASET_MANAGEMENT;
}

static enum nvme_status carry_out(struct command* command) {
    switch (command->entry->opcode) {
    case NVME_FLUSH:
        return flush();
    case NVME_WRITE_ZEROES:
        return write_zeroes(command);
    case NVME_DATASET_MANAGEMENT:
        return manage_dataset(command);
    default:
        return read_or_write(command);
    }
}

STAGE enum nvme_status io_execute(struct command* command) {
    const struct nvme_command* entry = command->entry;
    if (!is_known(entry->opcode))
        return NVME_INVALID_OPCODE;
    const bool flushes_all = entry->nsid == NVME_ALL_NAMESPACES && entry->opcode == NVME_FLUSH;
    if (!nsid_is_valid(entry->nsid) && !flushes_all)
        return entry->nsid == NVME_ALL_NAMESPACES ? NVME_INVALID_FIELD : NVME_INVALID_NAMESPACE;
    if (entry->cdw2 >= SECURITY_KEY_SLOTS)
        return NVME_INVALID_FIELD;

    semaphore_take(&gate, 1);
    buffer_command_begins();
    /* Only now, as the namespace may have gone while the command waited at the gate. */
    enum nvme_status status = security_refusal(entry->opcode != NVME_READ && entry->opcode != NVME_FLUSH);
    if (flushes_all || namespace_of(entry->nsid)->state == NAMESPACE_ATTACHED)
        status = status ? status : carry_out(command);
    else /* A damaged drive may have lost the namespace with its table. */
        status = damage_status() ? damage_status() : NVME_INVALID_FIELD;
    buffer_command_ends();
    semaphore_give(&gate, 1);
    return status;
}
