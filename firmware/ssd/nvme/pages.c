#include "firmware/ssd/nvme/pages.h"

#include "firmware/ssd/buffer/transfer.h"
#include "firmware/ssd/nvme/features.h"
#include "firmware/ssd/nvme/prp.h"

/* Each core's tasks for the pages of long commands. Reads have their own, so that they never queue behind a full
 * buffer. */
static struct semaphore readers[SSD_MAX_CORES], writers[SSD_MAX_CORES];

void pages_start(void) {
    for (uint32_t core = 0; core < SSD_MAX_CORES; ++core) {
        readers[core].available = 128;
        writers[core].available = 32;
    }
}

struct copy_source {
    uint64_t sector;
    uint32_t range;
};

/* With its command, this is all that the work on one page needs to know. */
struct page_job {
    struct command* command;
    struct page_access access; /* a local span has no address yet: the helper stages the data in its own page */
    union {
        struct prp_position scattered; /* where the data begin, if they do not fit the access's span */
        struct copy_source source;
    };
};
static_assert(sizeof(struct page_job) <= TASK_ARGUMENT_SIZE, "a task's argument");

static bool only_reads(const struct command* command) {
    const uint8_t opcode = command->entry->opcode;
    return opcode == NVME_READ || opcode == NVME_COMPARE || opcode == NVME_VERIFY;
}

static struct semaphore* helpers_for(const struct command* command) {
    return &(only_reads(command) ? readers : writers)[this_core()->index];
}

/* Pages fail in any order, and the error log is to have the lowest block. */
RARE void command_fail_at(struct command* command, enum nvme_status status, uint64_t lba) {
    command_note(command, status);
    if (command->stop == status && (command->bad_block == 0 || lba < command->bad_block - 1))
        command->bad_block = lba + 1;
}

RARE static void fail_access(struct command* command, enum nvme_status status, const struct page_access* access) {
    const uint64_t sector = (uint64_t)access->page * SSD_SECTORS_PER_PAGE + access->first;
    command_fail_at(command, status, (sector - command->origin) >> command->shift);
}

static void note_access(struct command* command, enum nvme_status status, const struct page_access* access) {
    if (status != NVME_SUCCESS)
        fail_access(command, status, access);
}

/* The sectors from `sector` to `end`, or to the end of its page. */
static struct page_access sectors_at(const struct command* command, uint64_t sector, uint64_t end) {
    const uint8_t first = sector % SSD_SECTORS_PER_PAGE;
    return (struct page_access){
        .page = sector / SSD_SECTORS_PER_PAGE,
        .first = first,
        .count = least(end - sector, SSD_SECTORS_PER_PAGE - first),
        .key_slot = command->entry->cdw2,
    };
}

static bool is_durable(const struct command* command, bool reads) {
    return (command->entry->cdw12 & NVME_IO_FUA) || (!reads && !features_write_cache_enabled());
}

static struct page_access access_at(const struct command* command, uint64_t sector, uint64_t end, bool reads) {
    struct page_access access = sectors_at(command, sector, end);
    access.durable = is_durable(command, reads);
    return access;
}

/* A write of several pages is drained once they are all in the buffer, or else each would pad a word line. */
static void finish_write(struct command* command, uint64_t first, uint64_t end) {
    if (has_volatile_buffer() && is_durable(command, false) && !command->stop)
        command_note(command, buffer_drain(first / SSD_SECTORS_PER_PAGE, (end - 1) / SSD_SECTORS_PER_PAGE + 1));
}

static struct host_span local_span(const void* memory) {
    return (struct host_span){.address = (uintptr_t)memory, .is_local = true};
}

static enum nvme_status fetch_data(const struct page_job* job, void* local) {
    const struct page_access* access = &job->access;
    if (!access->host.is_local)
        return sectors_from_host(access, (uintptr_t)local - access->first * SSD_SECTOR_SIZE, SSD_CIPHER_NONE);
    struct prp_walk walk;
    prp_resume(&walk, job->command, job->scattered, access->count * SSD_SECTOR_SIZE);
    return prp_fetch(&walk, (uintptr_t)local, access->count * SSD_SECTOR_SIZE);
}

static enum nvme_status scatter_data(const struct page_job* job, const void* local) {
    struct prp_walk walk;
    prp_resume(&walk, job->command, job->scattered, job->access.count * SSD_SECTOR_SIZE);
    return prp_send(&walk, (uintptr_t)local, job->access.count * SSD_SECTOR_SIZE);
}

/* On a difference, `access->first` is the first sector that has one. */
static enum nvme_status compare(struct page_access* access, const uint64_t* stored, const uint64_t* expected) {
    enum { WORDS_PER_SECTOR = SSD_SECTOR_SIZE / sizeof(uint64_t) };
    for (uint32_t word = 0, words = access->count * WORDS_PER_SECTOR; word < words; ++word) {
        if (stored[word] != expected[word]) {
            access->first += word / WORDS_PER_SECTOR;
            return NVME_COMPARE_FAILURE;
        }
    }
    return NVME_SUCCESS;
}

/* For data that go straight between a span and the buffer or the flash, and for a write that has none. False if it
 * failed, or was not begun. */
static bool access_page(struct command* command, struct page_access* access, bool reads) {
    if (command->stop != NVME_SUCCESS)
        return false;
    const enum nvme_status status = reads ? buffer_read(access) : buffer_write(access);
    note_access(command, status, access);
    return status == NVME_SUCCESS;
}

/* A source need not be aligned as its destination is, and so may lie in two pages. */
static void read_source(const struct page_job* job, uint8_t* staging) {
    const uint64_t first = job->source.sector, end = first + job->access.count;
    for (uint64_t sector = first; sector < end;) {
        struct page_access source = sectors_at(job->command, sector, end);
        source.host = local_span(staging + (sector - first) * SSD_SECTOR_SIZE);
        sector += source.count;
        access_page(job->command, &source, true);
    }
}

/* Work whose data pass through DRAM, in plaintext. `buffer_read` needs the task's first page only until it returns. */
__attribute__((noinline)) static void access_staged(const struct page_job* job) {
    struct command* command = job->command;
    const uint8_t opcode = command->entry->opcode;
    void* staging = task_spare_page();
    struct page_access access = job->access;
    access.host = local_span(staging);

    if (opcode == NVME_COPY)
        read_source(job, staging);
    else if (opcode == NVME_WRITE && !command->stop)
        note_access(command, fetch_data(job, staging), &access);
    const bool done = access_page(command, &access, only_reads(command));

    if (!done && opcode == NVME_COPY) {
        command->result = least(command->result, job->source.range);
    } else if (done && opcode == NVME_READ) {
        note_access(command, scatter_data(job, staging), &access);
    } else if (done && opcode == NVME_COMPARE) {
        const enum nvme_status status = fetch_data(job, task_page());
        note_access(command, status == NVME_SUCCESS ? compare(&access, staging, task_page()) : status, &access);
        buffer_forget_copy(task_page());
    }
    buffer_forget_copy(staging);
}

STAGE static void page_task(void* argument) {
    struct page_job* job = argument;
    if (job->access.host.is_local || job->command->entry->opcode == NVME_COMPARE)
        access_staged(job);
    else
        access_page(job->command, &job->access, job->command->entry->opcode == NVME_READ);
    semaphore_give(helpers_for(job->command), 1);
}

/* The rest of the job may be filled in until the caller next waits. */
static struct page_job* start_helper(struct group* helpers, struct command* command, struct page_access access) {
    semaphore_take(helpers_for(command), 1);
    struct page_job* job = task_create(helpers, page_task);
    job->command = command;
    job->access = access;
    return job;
}

void access_single_page(struct command* command, uint64_t sector, uint64_t end) {
    struct page_access access = access_at(command, sector, end, command->entry->opcode == NVME_READ);
    command_note(command, prp_single(command, access.count * SSD_SECTOR_SIZE, &access.host));
    access_page(command, &access, command->entry->opcode == NVME_READ);
}

STAGE void access_pages(struct command* command, uint64_t first, uint64_t end) {
    const uint8_t opcode = command->entry->opcode;
    const uint32_t home = buffer_visit(first / SSD_SECTORS_PER_PAGE);
    const bool has_data = opcode_has_data(opcode), reads = only_reads(command);
    struct prp_walk walk;
    walk.at = (struct prp_position){0};
    struct group helpers = {0};
    if (has_data)
        command_note(command, prp_begin(&walk, command, (end - first) * SSD_SECTOR_SIZE));
    for (uint64_t sector = first; sector < end && !command->stop;) {
        struct page_access access = reads ? access_at(command, sector, end, true) : sectors_at(command, sector, end);
        const struct prp_position position = walk.at;
        sector += access.count;
        if (has_data) {
            command_note(command, prp_take(&walk, access.count * SSD_SECTOR_SIZE, &access.host));
            if (sector == end && !command->stop)
                command_note(command, prp_end(&walk));
        } else if (opcode == NVME_VERIFY) {
            access.host.is_local = true;
        } else {
            access.key_slot = UNREADABLE;
        }
        start_helper(&helpers, command, access)->scattered = position;
    }
    group_wait(&helpers, 0);
    task_move(home);
    if (!reads)
        finish_write(command, first, end);
}

void copy_pages(struct command* command, const struct nvme_copy_range* ranges, uint32_t count) {
    struct group helpers = {0};
    const uint64_t first = sector_at(command, nvme_first_block(command->entry));
    uint64_t sector = first;
    command->result = count;
    for (uint32_t index = 0; index < count; ++index) {
        const uint64_t end = sector + ((ranges[index].blocks + 1UL) << command->shift);
        for (uint64_t from = sector_at(command, ranges[index].lba); sector < end && !command->stop;) {
            struct page_access access = sectors_at(command, sector, end);
            access.host.is_local = true;
            start_helper(&helpers, command, access)->source = (struct copy_source){from, index};
            sector += access.count;
            from += access.count;
        }
        if (sector < end)
            command->result = least(command->result, index);
    }
    group_wait(&helpers, 0);
    if (command->stop == NVME_SUCCESS)
        command->result = 0;
    finish_write(command, first, sector);
}

/* Whole pages are unmapped. The parts of pages at either end go through the buffer. */
void clear_pages(struct command* command, uint64_t sector, uint64_t end) {
    while (sector < end && !command->stop) {
        struct page_access access = access_at(command, sector, end, false);
        if (access.count == SSD_SECTORS_PER_PAGE) {
            note_access(command, buffer_discard(access.page, end / SSD_SECTORS_PER_PAGE), &access);
            sector = end - end % SSD_SECTORS_PER_PAGE;
        } else {
            access.key_slot = NO_DATA;
            access_page(command, &access, false);
            sector += access.count;
        }
    }
}
