#include "firmware/ssd/security/opal/opal.h"

#include "firmware/ssd/nvme/prp.h"
#include "firmware/ssd/security/opal/locking.h"
#include "firmware/ssd/security/opal/session.h"

/* Where each of the three headers ends. */
enum {
    COMPACKET_HEADER = offsetof(struct opal_header, tper_session),
    PACKET_HEADER = offsetof(struct opal_header, reserved44),
    HEADERS = sizeof(struct opal_header),
};

struct packet {
    struct opal_header header;
    uint8_t tokens[OPAL_PACKET_SIZE - HEADERS];
};

static struct packet request, answer;
static uint32_t answer_size; /* zero while none waits */

void opal_reset(void) {
    answer_size = 0;
    session_close();
    locking_reset();
}

/* Whether the ComPacket lies within the transfer, and each part of it within the one before. */
static bool is_well_formed(const struct opal_header* header, uint32_t size) {
    const uint64_t compacket_end = (uint64_t)COMPACKET_HEADER + __builtin_bswap32(header->length);
    const uint64_t packet_end = (uint64_t)PACKET_HEADER + __builtin_bswap32(header->packet_length);
    const uint64_t tokens_end = (uint64_t)HEADERS + __builtin_bswap32(header->subpacket_length);
    return __builtin_bswap16(header->comid) == OPAL_COMID && header->comid_extension == 0 && header->kind == 0 &&
           tokens_end <= packet_end && packet_end <= compacket_end && compacket_end <= size;
}

static void answer_request(void) {
    const struct opal_header* header = &request.header;
    struct reader reader = {request.tokens, request.tokens + __builtin_bswap32(header->subpacket_length), false};
    struct writer writer = {answer.tokens, answer.tokens + sizeof answer.tokens};
    session_answer(__builtin_bswap32(header->tper_session), __builtin_bswap32(header->host_session), &reader, &writer);
    const uint32_t length = writer.next - answer.tokens;
    if (length == 0)
        return;
    put_field(&writer, 0, -length % 4);
    answer_size = writer.next - (uint8_t*)&answer;
    answer.header = (struct opal_header){.comid = header->comid,
                                         .length = __builtin_bswap32(answer_size - COMPACKET_HEADER),
                                         .tper_session = header->tper_session,
                                         .host_session = header->host_session,
                                         .packet_length = __builtin_bswap32(answer_size - PACKET_HEADER),
                                         .subpacket_length = __builtin_bswap32(length)};
}

/* Hashing leaves passwords and keys in frames that no C code can name. */
RARE static void wipe_stack(void) {
    uint8_t below[2560];
    explicit_bzero(below, sizeof below);
}

enum nvme_status opal_send(const struct command* command, uint32_t comid) {
    const uint32_t size = command->entry->cdw11;
    if (comid != OPAL_COMID || size < HEADERS || size > sizeof request)
        return NVME_INVALID_FIELD;
    answer_size = 0;
    const enum nvme_status status = receive_into(command, &request, size);
    if (status == NVME_SUCCESS && is_well_formed(&request.header, size))
        answer_request();
    explicit_bzero(&request, sizeof request);
    wipe_stack();
    return status;
}

/* Returns a writer of its data, which are zeros so far. */
static struct writer add_feature(struct writer* page, uint16_t code, uint8_t size) {
    enum { VERSION_1 = 0x10 };
    put_field(page, code, 2);
    put_field(page, VERSION_1, 1);
    put_field(page, size, 1);
    put_field(page, 0, size);
    return (struct writer){page->next - size, page->next};
}

static uint8_t locking_feature(void) {
    enum { SUPPORTED = 1 << 0, ENABLED = 1 << 1, LOCKED = 1 << 2, ENCRYPTS = 1 << 3 };
    enum { MBR_ENABLED = 1 << 4, MBR_DONE = 1 << 5, HAS_NO_SHADOW_MBR = 1 << 6 };
    const struct locking_flags flags = locking_flags();
    const bool locked =
        (flags.read_lock_enabled && flags.read_locked) || (flags.write_lock_enabled && flags.write_locked);
    return SUPPORTED | ENCRYPTS | HAS_NO_SHADOW_MBR | (security_state.opal.is_active ? ENABLED : 0) |
           (locked ? LOCKED : 0) | (flags.mbr_enabled ? MBR_ENABLED : 0) | (flags.mbr_done ? MBR_DONE : 0);
}

static void write_discovery(uint8_t* start) {
    enum { HEADER = 48, REVISION = 1, TPER = 0x001, LOCKING = 0x002, OPAL_2 = 0x203 };
    enum { SYNCHRONOUS = 1 << 0, STREAMING = 1 << 4 };
    struct writer page = {start + HEADER, start + OPAL_PACKET_SIZE};
    struct writer data = add_feature(&page, TPER, 12);
    put_field(&data, SYNCHRONOUS | STREAMING, 1);
    data = add_feature(&page, LOCKING, 12);
    put_field(&data, locking_feature(), 1);
    data = add_feature(&page, OPAL_2, 16);
    put_field(&data, OPAL_COMID, 2);
    put_field(&data, 1, 2); /* ComIDs */
    put_field(&data, 0, 1); /* A command may cross ranges. */
    put_field(&data, 1, 2); /* Admins; there are no users. */

    struct writer header = {start, start + HEADER};
    put_field(&header, page.next - start - sizeof(uint32_t), sizeof(uint32_t));
    put_field(&header, REVISION, sizeof(uint32_t));
}

/* An answer that does not fit stays, and an empty ComPacket tells its size. */
static void take_answer(struct opal_header* header, uint32_t room) {
    if (answer_size > 0 && answer_size <= room) {
        memcpy(header, &answer, answer_size);
        answer_size = 0;
    } else {
        header->comid = __builtin_bswap16(OPAL_COMID);
        header->outstanding = header->least_transfer = __builtin_bswap32(answer_size);
    }
}

enum nvme_status opal_receive(const struct command* command, uint32_t comid) {
    void* page = memset(task_page(), 0, SSD_PAGE_SIZE);
    if (comid == OPAL_DISCOVERY_COMID)
        write_discovery(page);
    else if (comid == OPAL_COMID)
        take_answer(page, command->entry->cdw11);
    else
        return NVME_INVALID_FIELD;
    return reply_with(command, page, SSD_PAGE_SIZE, command->entry->cdw11);
}
