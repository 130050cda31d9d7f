/* Queues, and Abort (NVM Express 1.4, 4.1, 5.1 and 5.3 to 5.6). */
#include "tests/firmware/guest/bare_host.h"

enum { QUEUE = 2, OTHER = 3 };

static enum nvme_status delete_queue(uint8_t opcode, uint16_t id) {
    return run(ADMIN, COMMAND(opcode, .cdw10 = id));
}

static struct nvme_command abort_command(uint16_t queue, uint16_t id) {
    return COMMAND(NVME_ABORT, .cdw10 = (uint32_t)id << 16 | queue);
}

static void submit_flushes(uint16_t queue, uint32_t count) {
    while (count-- > 0)
        submit(queue, FLUSH);
    settle();
}

static enum nvme_status create_as(struct nvme_command command, uint16_t id, uint32_t size) {
    command.cdw10 = (size - 1) << 16 | id;
    return run(ADMIN, command);
}

static void check_bad_shapes_of(struct nvme_command command) {
    const uint32_t most_entries = (get(NVME_CAP) & 0xffff) + 1;
    const uint32_t most_queues = (get_feature(NVME_FEATURE_QUEUES, 0) & 0xffff) + 1;
    CHECK_EQUAL(create_as(command, ADMIN, 8), NVME_INVALID_QUEUE_ID);
    CHECK_EQUAL(create_as(command, IO, 8), NVME_INVALID_QUEUE_ID);
    CHECK_EQUAL(create_as(command, most_queues + 1, 8), NVME_INVALID_QUEUE_ID);
    CHECK_EQUAL(create_as(command, QUEUE, 1), NVME_INVALID_QUEUE_SIZE);
    CHECK_EQUAL(create_as(command, QUEUE, most_entries + 1), NVME_INVALID_QUEUE_SIZE);
    CHECK_EQUAL(create_as(command, most_queues, most_entries), NVME_SUCCESS);
    command.prp1 += 64;
    CHECK_EQUAL(run(ADMIN, command), NVME_INVALID_PRP_OFFSET);
    command.prp1 -= 64;
    command.cdw11 &= ~NVME_QUEUE_CONTIGUOUS;
    CHECK_EQUAL(run(ADMIN, command), NVME_INVALID_FIELD);
}

TEST("a completion queue needs a free identifier, a size in range, a contiguous page and a vector") {
    check_bad_shapes_of(create_cq_command(QUEUE, 8, 0));
    const uint16_t vectors = (read16(capability(PCI_CAP_MSIX) + PCI_MSIX_CONTROL) & 0x7ff) + 1;
    CHECK_EQUAL(run(ADMIN, create_cq_command(QUEUE, 8, vectors)), NVME_INVALID_VECTOR);
}

TEST("a submission queue needs the same, and an I/O completion queue that exists") {
    check_bad_shapes_of(create_sq_command(QUEUE, 8, IO));
    CHECK_EQUAL(run(ADMIN, create_sq_command(QUEUE, 8, OTHER)), NVME_INVALID_CQ);
    CHECK_EQUAL(run(ADMIN, create_sq_command(QUEUE, 8, ADMIN)), NVME_INVALID_QUEUE_ID);
}

TEST("an I/O queue needs the entry sizes in CC") {
    disable();
    configure(NVME_CC_ENABLE);
    EVENTUALLY(get(NVME_CSTS) == NVME_CSTS_READY);
    CHECK_EQUAL(run(ADMIN, create_cq_command(IO, 8, 0)), NVME_INVALID_QUEUE_SIZE);
}

TEST("a completion queue is deleted after its submission queues, and each only once") {
    CHECK_EQUAL(delete_queue(NVME_DELETE_CQ, IO), NVME_INVALID_QUEUE_DELETION);
    for (uint32_t opcode = NVME_DELETE_SQ; opcode <= NVME_DELETE_CQ; opcode += NVME_DELETE_CQ) {
        CHECK_EQUAL(delete_queue(opcode, ADMIN), NVME_INVALID_QUEUE_ID);
        CHECK_EQUAL(delete_queue(opcode, UINT16_MAX), NVME_INVALID_QUEUE_ID);
        CHECK_EQUAL(delete_queue(opcode, IO), NVME_SUCCESS);
        CHECK_EQUAL(delete_queue(opcode, IO), NVME_INVALID_QUEUE_ID);
    }
    create_pair(IO, 8, 8, 0);
    CHECK_RUNS(IO, FLUSH);
}

TEST("the phase turns at each wrap, and an entry gives the submission queue's head") {
    create_pair(QUEUE, 2, 3, 0);
    for (uint32_t count = 0; count < 10; ++count) {
        CHECK_RUNS(QUEUE, FLUSH);
        CHECK_EQUAL(last.status & 1, count / 3 % 2 == 0);
        CHECK_EQUAL(last.sq_head, (count + 1) % 2);
    }
}

TEST("submission queues that share a completion queue are served in turn") {
    enum { EACH = 100 };
    CHECK_RUNS(ADMIN, create_sq_command(QUEUE, RING_SIZE, IO));
    for (uint32_t index = 0; index < EACH; ++index) {
        submission_rings[IO].entries[index] = submission_rings[QUEUE].entries[index] = FLUSH;
        submission_rings[IO].entries[index].id = submission_rings[QUEUE].entries[index].id = index;
    }
    ring_tail(IO, EACH);
    ring_tail(QUEUE, EACH);
    uint32_t served[RINGS] = {0};
    for (uint32_t count = 0; count < 2 * EACH; ++count) {
        CHECK_EQUAL(take(IO), NVME_SUCCESS);
        CHECK(last.sq_id == IO || last.sq_id == QUEUE);
        CHECK(++served[last.sq_id] < EACH || served[IO + QUEUE - last.sq_id] > 0);
    }
    CHECK_EQUAL(served[IO], EACH);
}

TEST("a full completion queue loses nothing, and holds up no other queue") {
    enum { COMMANDS = 200 };
    create_pair(QUEUE, RING_SIZE, 4, 0);
    submit_flushes(QUEUE, COMMANDS);
    CHECK_EQUAL(completion_rings[QUEUE].entries[3].status, 0);
    CHECK_RUNS(IO, FLUSH);
    bool seen[RING_SIZE] = {false};
    for (uint32_t count = 0; count < COMMANDS; ++count) {
        CHECK_EQUAL(take(QUEUE), NVME_SUCCESS);
        CHECK(!seen[last.id % RING_SIZE]);
        seen[last.id % RING_SIZE] = true;
    }
}

TEST("a submission queue can be deleted while its completion queue is full, and then posts no more") {
    create_pair(QUEUE, RING_SIZE, 2, 0);
    CHECK_RUNS(ADMIN, create_sq_command(OTHER, 8, QUEUE));
    submit_flushes(QUEUE, 100);
    submit_flushes(OTHER, 1);
    CHECK_EQUAL(delete_queue(NVME_DELETE_SQ, QUEUE), NVME_SUCCESS);
    take(QUEUE);
    take(QUEUE);
    CHECK_EQUAL(last.sq_id, OTHER);
    settle();
    CHECK(!has_entry(QUEUE));
}

TEST("deleting a busy submission queue aborts its commands before it completes") {
    enum { COMMANDS = 6 };
    for (uint32_t count = 0; count < COMMANDS; ++count)
        submit(IO, long_read());
    sleep_ticks(100 * MICROSECOND);
    CHECK_EQUAL(delete_queue(NVME_DELETE_SQ, IO), NVME_SUCCESS);
    for (uint32_t count = 0; count < COMMANDS; ++count) {
        CHECK(has_entry(IO));
        CHECK_EQUAL(take(IO), NVME_ABORTED_BY_SQ_DELETION);
    }
}

TEST("Abort stops a long read, which completes first and may be retried") {
    const uint16_t id = submit(IO, long_read());
    sleep_ticks(50 * MICROSECOND);
    CHECK_RUNS(ADMIN, abort_command(IO, id));
    CHECK_EQUAL(last.result & 1, 0);
    CHECK(has_entry(IO));
    take(IO);
    CHECK_EQUAL(last.status >> 1, NVME_ABORT_REQUESTED);
}

TEST("Abort of a command that has completed says that it aborted nothing") {
    CHECK_RUNS(IO, FLUSH);
    CHECK_RUNS(ADMIN, abort_command(IO, last.id));
    CHECK_EQUAL(last.result & 1, 1);
}

TEST("Abort withdraws an event request") {
    const uint16_t id = submit(ADMIN, COMMAND(NVME_ASYNC_EVENT));
    submit(ADMIN, abort_command(ADMIN, id));
    CHECK_EQUAL(take(ADMIN), NVME_ABORT_REQUESTED);
    CHECK_EQUAL(last.id, id);
    CHECK_EQUAL(take(ADMIN), NVME_SUCCESS);
    CHECK_EQUAL(last.result & 1, 0);
}

TEST("one Abort more than the limit is refused") {
    const uint32_t limit = identify_controller()->acl + 1;
    write_blocks(3, 0, 8, 1);
    submit(ADMIN, COMMAND(NVME_FORMAT, .nsid = 3, .cdw10 = NVME_FORMAT_ERASE)); /* keeps the victims waiting */
    for (uint32_t count = 0; count <= limit; ++count) {
        const uint16_t id = submit(IO, long_read());
        sleep_ticks(20 * MICROSECOND);
        submit(ADMIN, abort_command(IO, id));
    }
    CHECK_EQUAL(take(ADMIN), NVME_ABORT_LIMIT_EXCEEDED);
    for (uint32_t count = 0; count <= limit; ++count)
        CHECK_EQUAL(take(ADMIN), NVME_SUCCESS);
}
