/* Get Log Page (NVM Express 1.4, 5.14). */
#include "tests/firmware/guest/bare_host.h"

#include <string.h>

static const struct nvme_health_log* health(void) {
    return read_log(NVME_LOG_HEALTH, sizeof(struct nvme_health_log));
}

static const struct nvme_error_entry* errors(uint32_t count) {
    return read_log(NVME_LOG_ERRORS, count * sizeof(struct nvme_error_entry));
}

TEST("the health log counts commands, and blocks in thousands") {
    const struct nvme_health_log before = *health();
    write_blocks(1, 0, 2000, 1);
    CHECK(reads_as(1, 0, 1000, 1));
    const struct nvme_health_log* after = health();
    CHECK_EQUAL(after->writes.low - before.writes.low, 125);
    CHECK_EQUAL(after->reads.low - before.reads.low, 63);
    CHECK_EQUAL(after->units_written.low - before.units_written.low, 2);
    CHECK_EQUAL(after->units_read.low - before.units_read.low, 1);
}

TEST("a new drive is healthy, and a reset is no power cycle") {
    const struct nvme_health_log* log = health();
    CHECK_EQUAL(log->critical_warning | log->percentage_used | log->media_errors.low | log->unsafe_shutdowns.low, 0);
    CHECK_EQUAL(log->available_spare, 100);
    CHECK_EQUAL(log->power_cycles.low, 1);
}

TEST("the error log names failed commands, the newest first") {
    const uint64_t end = capacity(), count = health()->error_entries.low;
    CHECK_EQUAL(run(IO, block_command(NVME_READ, end, 1)), NVME_LBA_OUT_OF_RANGE);
    const struct nvme_completion read = last;
    CHECK(read.status >> 1 & NVME_STATUS_MORE);
    CHECK_EQUAL(run(IO, COMMAND(NVME_DATASET_MANAGEMENT, .nsid = 77, .cdw10 = 5)), NVME_INVALID_NAMESPACE);

    const struct nvme_error_entry* log = errors(3);
    CHECK(log[0].count == count + 2 && log[0].nsid == 77 && log[0].lba == 0);
    CHECK(log[1].count == count + 1 && log[1].sq_id == IO && log[1].id == read.id && log[1].lba == end);
    CHECK_EQUAL(log[1].status >> 1, read.status >> 1);
    CHECK_EQUAL(log[2].count, 0);
}

TEST("the error log keeps its last entries, and a reset empties it but not its count") {
    const uint32_t size = identify_controller()->elpe + 1;
    for (uint32_t count = 0; count < size + 3; ++count)
        run(ADMIN, COMMAND(0x7e));
    const uint64_t count = health()->error_entries.low;
    CHECK_EQUAL(errors(size)[size - 1].count, count - size + 1);
    disable();
    enable();
    CHECK_EQUAL(errors(1)->count, 0);
    CHECK_EQUAL(health()->error_entries.low, count);
}

TEST("the firmware log has the revision that Identify gives") {
    char revision[8];
    memcpy(revision, identify_controller()->fr, sizeof revision);
    const struct nvme_firmware_log* log = read_log(NVME_LOG_FIRMWARE, sizeof *log);
    CHECK_EQUAL(log->afi & 7, 1);
    CHECK(memcmp(log->revision[0], revision, sizeof revision) == 0);
}

TEST("a part of a log is read from an offset, and nothing beyond it is written") {
    const uint64_t writes = health()->writes.low;
    struct nvme_command command = log_command(NVME_LOG_HEALTH, sizeof writes);
    command.cdw12 = offsetof(struct nvme_health_log, writes);
    memset(data, 0xff, 2 * sizeof writes);
    CHECK_RUNS(ADMIN, command);
    CHECK(memcmp(data, &writes, sizeof writes) == 0 && data[sizeof writes] == 0xff);
}

TEST("a log that does not exist, a bad offset and a namespace's own health are refused") {
    struct nvme_command command = log_command(NVME_LOG_HEALTH, 4);
    command.cdw12 = 2;
    CHECK_EQUAL(run(ADMIN, command), NVME_INVALID_FIELD);
    command.cdw12 = sizeof(struct nvme_health_log) + 4;
    CHECK_EQUAL(run(ADMIN, command), NVME_INVALID_FIELD);
    CHECK_EQUAL(run(ADMIN, log_command(0x6f, 4)), NVME_INVALID_LOG_PAGE);
    CHECK_EQUAL(run(ADMIN, COMMAND(NVME_GET_LOG_PAGE, .nsid = 1, .cdw10 = NVME_LOG_HEALTH)), NVME_INVALID_FIELD);
}

TEST("the log of supported pages lists exactly those that can be read") {
    static uint32_t pages[256];
    memcpy(pages, read_log(NVME_LOG_SUPPORTED, sizeof pages), sizeof pages);
    for (uint32_t id = 0; id < COUNT(pages); ++id)
        CHECK_EQUAL(run(ADMIN, log_command(id, 512)), pages[id] & 1 ? NVME_SUCCESS : NVME_INVALID_LOG_PAGE);
}

/* An NSID that does not exist keeps the commands from doing anything. */
TEST("the log of commands lists exactly the I/O opcodes that are valid, with what they may change") {
    static struct nvme_command_effects log;
    memcpy(&log, read_log(NVME_LOG_COMMANDS, sizeof log), sizeof log);
    for (uint32_t opcode = 0; opcode < COUNT(log.io); ++opcode) {
        CHECK_EQUAL(run(IO, COMMAND(opcode, .nsid = 1000)) != NVME_INVALID_OPCODE, log.io[opcode] & 1);
        if (!log.admin[opcode])
            CHECK_EQUAL(run(ADMIN, COMMAND(opcode)), NVME_INVALID_OPCODE);
    }
    CHECK_EQUAL(log.io[NVME_READ], NVME_EFFECT_SUPPORTED);
    CHECK_EQUAL(log.io[NVME_WRITE], NVME_EFFECT_SUPPORTED | NVME_EFFECT_BLOCKS);
    CHECK(log.admin[NVME_FORMAT] & NVME_EFFECT_NAMESPACE);
    CHECK(log.admin[NVME_SELF_TEST] && log.admin[NVME_FIRMWARE_COMMIT] && log.admin[NVME_SECURITY_SEND]);
    CHECK_EQUAL(log.admin[NVME_NAMESPACE_MANAGEMENT] & 1, (identify_controller()->oacs & NVME_OACS_NAMESPACES) != 0);
}

TEST("the host's telemetry is a snapshot, which changes only when the host asks for a new one") {
    enum { CREATE = 1 << 8, WRITES_AT = 5 };
    const struct nvme_telemetry_header* header = read_log(NVME_LOG_HOST_TELEMETRY, 1024);
    const uint64_t* area = (const uint64_t*)(header + 1);
    CHECK(header->id == NVME_LOG_HOST_TELEMETRY && header->last_blocks[2] == 0);
    struct nvme_command create = log_command(NVME_LOG_HOST_TELEMETRY, 512);
    create.cdw10 |= CREATE;
    for (uint32_t generation = 1; generation <= 2; ++generation) {
        const uint64_t writes = health()->writes.low;
        CHECK_RUNS(ADMIN, create);
        write_blocks(1, 0, 8, 1);
        read_log(NVME_LOG_HOST_TELEMETRY, 1024);
        CHECK(header->host_generation == generation && header->last_blocks[0] == 1 && header->last_blocks[2] == 1);
        CHECK_EQUAL(area[WRITES_AT], writes);
    }
    CHECK_EQUAL(run(ADMIN, log_command(NVME_LOG_HOST_TELEMETRY, 516)), NVME_INVALID_FIELD);
    read_log(NVME_LOG_CONTROLLER_TELEMETRY, 512);
    CHECK(header->id == NVME_LOG_CONTROLLER_TELEMETRY && !header->controller_has_data && header->last_blocks[2] == 0);
}
