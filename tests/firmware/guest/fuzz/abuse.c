#include "tests/firmware/guest/fuzz/abuse.h"

#include "firmware/abi/security.h"

enum { STEPS = 150, BAR_SIZE = 0x4000, WORDS_IN_PAGE = NVME_PAGE_SIZE / sizeof(uint64_t) };

static uint64_t* const arena = (uint64_t*)HOST_ARENA;

uint64_t read_seed(void) {
    uint64_t seed = 0;
    CHECK(scanf("%lu", &seed) == 1);
    seed_dice(seed);
    return seed;
}

uint64_t address_for_drive(void) {
    const uint64_t page = HOST_ARENA + below(ARENA_PAGES) * NVME_PAGE_SIZE;
    if (below(8) > 0)
        return page;
    return near(ONE_OF(page, page, NOWHERE, -(uint64_t)NVME_PAGE_SIZE, drive.config, drive.registers,
                       drive.registers + NVME_DOORBELLS, drive.registers + 2 * NVME_PAGE_SIZE));
}

static uint32_t seldom(void) {
    return below(8) ? 0 : number();
}

static struct nvme_command any_command(void) {
    return COMMAND(below(256), .flags = below(30) ? 0 : number(), .nsid = below(4) ? 1 + below(2) : number(),
                   .cdw2 = seldom(), .cdw3 = seldom(), .metadata = seldom(), .prp1 = address(), .prp2 = address(),
                   .cdw10 = number(), .cdw11 = below(4) ? 0 : number(), .cdw12 = number(), .cdw13 = seldom(),
                   .cdw14 = seldom(), .cdw15 = seldom());
}

/* Near the end of a page of the arena, where a PRP list goes on in another. */
static uint64_t* end_of_list(void) {
    return arena + (1 + below(ARENA_PAGES)) * WORDS_IN_PAGE - ONE_OF(1, 1, 2, 3);
}

/* Lists that lead to one another, or round in a circle. */
static void submit_chain(void) {
    struct nvme_command command = block_command(ONE_OF(NVME_READ, NVME_WRITE), number(), 17 + number() % 5000);
    command.prp1 = address();
    command.prp2 = (uintptr_t)end_of_list();
    *end_of_list() = ONE_OF(command.prp2, (uintptr_t)end_of_list());
    submit(IO, command);
}

/* Descriptors at the end of the arena, of which some lead to others, or round in a circle. */
static void use_sgl(struct nvme_command* command) {
    enum { DESCRIPTORS = 8 };
    struct nvme_sgl_descriptor* list = (struct nvme_sgl_descriptor*)(arena + ARENA_PAGES * WORDS_IN_PAGE) - DESCRIPTORS;
    for (uint32_t index = 0; index < DESCRIPTORS; ++index) {
        const uint32_t first = below(DESCRIPTORS);
        list[index] =
            below(8) ? (struct nvme_sgl_descriptor){.address = address(), .length = 4 * below(200) + seldom() % 4}
                     : (struct nvme_sgl_descriptor){.address = (uintptr_t)&list[first],
                                                    .length = (DESCRIPTORS - first) * sizeof *list,
                                                    .type = ONE_OF(NVME_SGL_SEGMENT, NVME_SGL_LAST_SEGMENT, number())};
    }
    command->flags = NVME_FLAG_SGL;
    command->prp1 = (uintptr_t)list;
    command->prp2 = (uint64_t)NVME_SGL_SEGMENT << 56 | DESCRIPTORS * sizeof *list;
}

static void submit_io(void) {
    struct nvme_command command = any_command();
    command.opcode =
        ONE_OF(NVME_FLUSH, NVME_WRITE, NVME_WRITE, NVME_READ, NVME_READ, NVME_WRITE_ZEROES, NVME_DATASET_MANAGEMENT,
               NVME_COMPARE, NVME_VERIFY, NVME_COPY, NVME_WRITE_UNCORRECTABLE, command.opcode);
    if (command.opcode == NVME_COPY)
        *(struct nvme_copy_range*)arena = (struct nvme_copy_range){.lba = number() % 5000, .blocks = number() % 5000};
    if (below(4) == 0)
        use_sgl(&command);
    if (command.opcode == NVME_DATASET_MANAGEMENT) {
        command.cdw11 = number() | NVME_DSM_DEALLOCATE;
        *(struct nvme_range*)arena = (struct nvme_range){.blocks = number() % 5000, .lba = number() % 5000};
    }
    if (command.nsid != WITNESS)
        submit(IO, command);
}

/* Namespace 1 must stay, like the witness. The data is often a size, or a list of controller 0. */
static void aim_at_spare_namespace(struct nvme_command* command) {
    command->nsid = ONE_OF(0, 2, 2, 2, WITNESS + 1, 1000);
    command->cdw10 = ONE_OF(0, 0, 1, command->cdw10);
    if (below(4) == 0)
        return;
    const uint64_t count = command->opcode == NVME_NAMESPACE_ATTACHMENT ? 1 : number();
    *(struct nvme_namespace_data*)arena = (struct nvme_namespace_data){.nsze = count, .ncap = count};
    command->prp1 = (uintptr_t)arena;
}

static void submit_admin(void) {
    struct nvme_command command = any_command();
    command.opcode = ONE_OF(NVME_DELETE_SQ, NVME_CREATE_SQ, NVME_CREATE_SQ, NVME_GET_LOG_PAGE, NVME_DELETE_CQ,
                            NVME_CREATE_CQ, NVME_CREATE_CQ, NVME_IDENTIFY, NVME_ABORT, NVME_SET_FEATURES,
                            NVME_GET_FEATURES, NVME_ASYNC_EVENT, NVME_FORMAT, NVME_SECURITY_RECEIVE,
                            NVME_NAMESPACE_MANAGEMENT, NVME_NAMESPACE_ATTACHMENT, NVME_SELF_TEST, command.opcode);
    command.cdw11 = number();
    if (command.opcode == NVME_CREATE_SQ || command.opcode == NVME_CREATE_CQ) {
        command.cdw10 = below(64) << 16 | below(RINGS);
        command.cdw11 = below(RINGS) << 16 | below(4) | NVME_QUEUE_CONTIGUOUS;
    } else if (command.opcode == NVME_ABORT) {
        const struct submission_ring* ring = &submission_rings[below(2)];
        command.cdw10 = (uint32_t)ring->entries[below(ring->tail + 1)].id << 16 | (ring - submission_rings);
    } else if (command.opcode == NVME_FORMAT) {
        command.nsid = below(WITNESS);
        /* The keys are the witness's too, and the test counts namespace 1 in blocks of 512 bytes. */
        command.cdw10 =
            ONE_OF(0, 1, NVME_FORMAT_ERASE, command.cdw10) & ~(NVME_FORMAT_CRYPTO_ERASE | (command.nsid == 1));
    } else if (command.opcode == NVME_SANITIZE) {
        command.cdw10 &= NVME_SANITIZE_EXIT_FAILURE; /* Any other action would erase the witness, as it should. */
    } else if (command.opcode == NVME_NAMESPACE_MANAGEMENT || command.opcode == NVME_NAMESPACE_ATTACHMENT) {
        aim_at_spare_namespace(&command);
    } else if (command.opcode == NVME_SECURITY_RECEIVE) {
        command.cdw10 = ONE_OF(0, security_cdw10(SECURITY_STATUS), command.cdw10);
    } else if (command.opcode == NVME_SECURITY_SEND) {
        command.cdw10 = 0; /* The vendor's protocol would lock the drive, as it should. */
    }
    submit(ADMIN, command);
}

static void take_all(void) {
    for (uint32_t queue = ADMIN; queue <= IO; ++queue)
        while (has_entry(queue))
            take(queue);
}

static void pause(void) {
    sleep_ticks(below(300 * MICROSECOND));
}

static void ring_any_doorbell(void) {
    (below(2) ? ring_tail : ring_head)(below(4) ? 2 + below(2) : number() % 512, number());
}

static void touch_register(void) {
    touch(drive.registers + ONE_OF(below(NVME_ASQ), below(BAR_SIZE - NVME_DOORBELLS) + NVME_DOORBELLS));
}

static void touch_configuration(void) {
    touch(drive.config + below(ONE_OF(0x100, 0x100, PCI_CONFIG_SIZE)));
}

static void aim_vector(void) {
    const uintptr_t msix = capability(PCI_CAP_MSIX);
    const uintptr_t entry = drive.registers + read32(msix + PCI_MSIX_TABLE) + below(RINGS) * PCI_MSIX_ENTRY_SIZE;
    write64(entry + PCI_MSIX_ENTRY_ADDRESS, address());
    write64(entry + PCI_MSIX_ENTRY_DATA, number());
    write16(msix + PCI_MSIX_CONTROL, PCI_MSIX_ENABLE);
}

static void change_state(void) {
    write64(drive.registers + ONE_OF(NVME_ASQ, NVME_ACQ), address());
    put(NVME_CC, ONE_OF(0, ENABLED, ENABLED, ENABLED | NVME_CC_SHUTDOWN_NORMAL, NVME_CC_SHUTDOWN));
}

/* The later kinds soon stop the controller, so a round uses only the first few. */
static void (*const steps[])(void) = {
    submit_io, submit_io, submit_io,         submit_io,  submit_chain,   submit_admin,        submit_admin, take_all,
    pause,     pause,     ring_any_doorbell, aim_vector, touch_register, touch_configuration, change_state,
};
enum { GENTLE_STEPS = 10 };

void abuse_drive(uint32_t round) {
    for (uint32_t index = 0; index < ARENA_PAGES * WORDS_IN_PAGE; ++index)
        arena[index] = address();
    const uint32_t kinds = GENTLE_STEPS + round % (COUNT(steps) - GENTLE_STEPS + 1);
    for (uint32_t step = 0; step < STEPS; ++step)
        steps[below(kinds)]();
}
