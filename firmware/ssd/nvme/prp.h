/* Walking the host memory that a command names: by physical region pages (4.3), or by a scatter-gather list (4.4). */
#pragma once

#include "firmware/ssd/nvme/command.h"

enum list_kind { NO_LIST, PRP_LIST, SGL_SEGMENT, SGL_LAST_SEGMENT };

/* Both forms give a series of pieces, each contiguous: pages, or data blocks. */
struct prp_position {
    uint64_t address;          /* of the next byte */
    uint64_t list;             /* of the list's next entry; without a list, the second page */
    uint32_t in_piece;         /* bytes of the transfer that are left at `address` */
    uint32_t descriptors : 28; /* that are left in an SGL's segment */
    enum list_kind kind : 4;
};

struct prp_walk {
    struct prp_position at;
    const struct command* command;
    uint32_t beyond; /* bytes of the transfer in the later pieces */
    uint8_t cached, used;
    union {
        uint64_t pages[32];
        struct nvme_sgl_descriptor descriptors[16];
    } cache;
};

enum nvme_status prp_begin(struct prp_walk* walk, const struct command* command, uint32_t length);
/* Begins a second walk, over `length` bytes from where another once stood in an SGL. */
void prp_resume(struct prp_walk* walk, const struct command* command, struct prp_position from, uint32_t length);
/* After the last byte: an SGL may describe more than the transfer, but it must come to an end. */
enum nvme_status prp_end(struct prp_walk* walk);

/* The next `length` bytes, which are at most a page. If an SGL scatters them too much for one span, that has
 * `is_local` and no address, and the caller must bounce them through local memory. */
enum nvme_status prp_take(struct prp_walk* walk, uint32_t length, struct host_span* span);
/* The whole of a transfer by PRPs of at most a page, which has no list and needs no walk. */
enum nvme_status prp_single(const struct command* command, uint32_t length, struct host_span* span);
/* Copies the next bytes of a walk to an address on the controller's bus, without the core seeing them. */
enum nvme_status prp_fetch(struct prp_walk* walk, uintptr_t destination, uint32_t length);
/* Copies bytes from the controller's bus to the next ones of a walk. */
enum nvme_status prp_send(struct prp_walk* walk, uintptr_t source, uint32_t length);

/* Fetches the start of a transfer, which is at most a page. */
enum nvme_status receive_into(const struct command* command, void* data, uint32_t size);
/* Sends the start of a transfer of `length` bytes: as much of it as `size` covers, which is at most a page. */
enum nvme_status reply_with(const struct command* command, const void* data, uint32_t size, uint64_t length);
