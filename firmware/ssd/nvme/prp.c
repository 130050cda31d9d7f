#include "firmware/ssd/nvme/prp.h"

#include "firmware/ssd/buffer/transfer.h"

enum { ENTRY_SIZE = sizeof(uint64_t), DESCRIPTOR_SIZE = sizeof(struct nvme_sgl_descriptor) };

/* An SGL with so many descriptors in a row that add nothing to the transfer is taken to lead in a circle. */
enum { MOST_IDLE_DESCRIPTORS = 256 };

static uint32_t rest_of_page(uint64_t address) {
    return NVME_PAGE_SIZE - address % NVME_PAGE_SIZE;
}

static void enter_piece(struct prp_walk* walk, uint64_t address, uint32_t length) {
    walk->at.address = address;
    walk->at.in_piece = least(length, walk->beyond);
    walk->beyond -= walk->at.in_piece;
}

static enum nvme_status read_list(struct prp_walk* walk, uint32_t entries, uint32_t entry_size) {
    walk->cached = least(entries, sizeof walk->cache / entry_size);
    walk->used = 0;
    return status_of_dma(dma_run(&(struct ssd_dma_job){.source = walk->at.list,
                                                       .destination = (uintptr_t)&walk->cache,
                                                       .host_next = walk->at.list + rest_of_page(walk->at.list),
                                                       .length = walk->cached * entry_size,
                                                       .route = SSD_DMA_FROM_HOST}));
}

/* If a PRP list does not end in its page, that page's last entry points to the next. */
STAGE static enum nvme_status refill(struct prp_walk* walk) {
    const uint32_t needed = (walk->beyond + NVME_PAGE_SIZE - 1) / NVME_PAGE_SIZE;
    if (needed > 1 && rest_of_page(walk->at.list) == ENTRY_SIZE) {
        const enum nvme_status status = read_list(walk, 1, ENTRY_SIZE);
        if (status != NVME_SUCCESS)
            return status;
        walk->at.list = walk->cache.pages[0];
        if (walk->at.list % NVME_PAGE_SIZE != 0)
            return NVME_INVALID_PRP_OFFSET;
    }
    const uint32_t room = rest_of_page(walk->at.list) / ENTRY_SIZE;
    const enum nvme_status status = read_list(walk, needed <= room ? needed : room - 1, ENTRY_SIZE);
    walk->at.list += walk->cached * ENTRY_SIZE;
    return status;
}

static enum nvme_status next_page(struct prp_walk* walk) {
    const bool has_list = walk->at.kind == PRP_LIST;
    if (has_list && walk->used == walk->cached) {
        const enum nvme_status status = refill(walk);
        if (status != NVME_SUCCESS)
            return status;
    }
    enter_piece(walk, has_list ? walk->cache.pages[walk->used++] : walk->at.list, NVME_PAGE_SIZE);
    return walk->at.address % NVME_PAGE_SIZE == 0 ? NVME_SUCCESS : NVME_INVALID_PRP_OFFSET;
}

/* Only the last descriptor of a segment may lead to another, and not that of a last segment. */
static enum nvme_status follow(struct prp_walk* walk, struct nvme_sgl_descriptor descriptor) {
    if (descriptor.type == NVME_SGL_DATA) {
        enter_piece(walk, descriptor.address, descriptor.length);
        return (descriptor.address | descriptor.length) % 4 == 0 ? NVME_SUCCESS : NVME_INVALID_SGL_GRANULARITY;
    }
    if (descriptor.type != NVME_SGL_SEGMENT && descriptor.type != NVME_SGL_LAST_SEGMENT)
        return NVME_INVALID_SGL_TYPE;
    if (walk->at.descriptors > 0)
        return NVME_INVALID_SGL_COUNT;
    if (walk->at.kind == SGL_LAST_SEGMENT || descriptor.length == 0 || descriptor.length % DESCRIPTOR_SIZE != 0 ||
        descriptor.address % ENTRY_SIZE != 0)
        return NVME_INVALID_SGL_SEGMENT;
    walk->at.list = descriptor.address;
    walk->at.descriptors = descriptor.length / DESCRIPTOR_SIZE;
    walk->at.kind = descriptor.type == NVME_SGL_SEGMENT ? SGL_SEGMENT : SGL_LAST_SEGMENT;
    return NVME_SUCCESS;
}

static bool may_lead_on(const struct prp_walk* walk) {
    return walk->at.kind == SGL_SEGMENT && walk->at.descriptors > 0;
}

/* Goes on to the next data block with bytes of the transfer or, if the transfer has no more, to the last segment. */
RARE static enum nvme_status next_data_block(struct prp_walk* walk) {
    enum nvme_status status = walk->command->stop;
    for (uint32_t idle = 0; status == NVME_SUCCESS && walk->at.in_piece == 0; ++idle) {
        if (walk->beyond == 0 && !may_lead_on(walk))
            break;
        if (walk->at.descriptors == 0)
            return NVME_INVALID_SGL_LENGTH;
        if (idle > MOST_IDLE_DESCRIPTORS)
            return NVME_INVALID_SGL_COUNT;
        if (walk->used == walk->cached)
            status = read_list(walk, walk->at.descriptors, DESCRIPTOR_SIZE);
        walk->at.list += DESCRIPTOR_SIZE;
        --walk->at.descriptors;
        if (status == NVME_SUCCESS)
            status = follow(walk, walk->cache.descriptors[walk->used++]);
    }
    return status;
}

static enum nvme_status next_piece(struct prp_walk* walk) {
    return walk->at.kind >= SGL_SEGMENT ? next_data_block(walk) : next_page(walk);
}

void prp_resume(struct prp_walk* walk, const struct command* command, struct prp_position from, uint32_t length) {
    walk->at = from;
    walk->command = command;
    walk->beyond = length;
    walk->cached = walk->used = 0;
    enter_piece(walk, from.address, from.in_piece);
}

/* The command's own descriptor is like the last one of a segment. */
RARE static enum nvme_status begin_sgl(struct prp_walk* walk, const struct command* command, uint32_t length) {
    struct nvme_sgl_descriptor first;
    memcpy(&first, (const char*)command->entry + offsetof(struct nvme_command, prp1), sizeof first);
    prp_resume(walk, command, (struct prp_position){.kind = SGL_SEGMENT}, length);
    return follow(walk, first);
}

enum nvme_status prp_begin(struct prp_walk* walk, const struct command* command, uint32_t length) {
    const struct nvme_command* entry = command->entry;
    if (entry->flags & NVME_FLAG_SGL)
        return begin_sgl(walk, command, length);
    const uint32_t first = rest_of_page(entry->prp1);
    const bool has_list = length > first + NVME_PAGE_SIZE;
    prp_resume(walk, command, (struct prp_position){entry->prp1, entry->prp2, first, 0, has_list ? PRP_LIST : NO_LIST},
               length);
    const uint64_t alignment = has_list ? ENTRY_SIZE : NVME_PAGE_SIZE;
    const bool aligned = entry->prp1 % 4 == 0 && (length <= first || (entry->prp2 & (alignment - 1)) == 0);
    return aligned ? NVME_SUCCESS : NVME_INVALID_PRP_OFFSET;
}

enum nvme_status prp_end(struct prp_walk* walk) {
    return may_lead_on(walk) ? next_data_block(walk) : NVME_SUCCESS;
}

enum nvme_status prp_single(const struct command* command, uint32_t length, struct host_span* span) {
    const uint64_t address = command->entry->prp1;
    *span = (struct host_span){.address = address, .next = length > rest_of_page(address) ? command->entry->prp2 : 0};
    return address % 4 == 0 && span->next % NVME_PAGE_SIZE == 0 ? NVME_SUCCESS : NVME_INVALID_PRP_OFFSET;
}

static uint32_t advance(struct prp_walk* walk, uint32_t length) {
    length = least(length, walk->at.in_piece);
    walk->at.address += length;
    walk->at.in_piece -= length;
    return length;
}

/* Takes as many of the `*left` bytes as one span can hold. It may join two pieces that meet at the edges of pages. */
static enum nvme_status take_span(struct prp_walk* walk, uint32_t* left, struct host_span* span) {
    enum nvme_status status = walk->at.in_piece == 0 ? next_piece(walk) : NVME_SUCCESS;
    const uint64_t address = walk->at.address;
    *span = (struct host_span){.address = address, .next = address + rest_of_page(address)};
    *left -= advance(walk, *left);
    if (*left > 0 && status == NVME_SUCCESS && walk->at.address == span->next) {
        status = next_piece(walk);
        span->next = walk->at.address;
        if (span->next % NVME_PAGE_SIZE == 0)
            *left -= advance(walk, *left);
    }
    return status;
}

RARE static enum nvme_status skip(struct prp_walk* walk, uint32_t length) {
    enum nvme_status status = NVME_SUCCESS;
    for (struct host_span span; length > 0 && status == NVME_SUCCESS;)
        status = take_span(walk, &length, &span);
    return status;
}

enum nvme_status prp_take(struct prp_walk* walk, uint32_t length, struct host_span* span) {
    const enum nvme_status status = take_span(walk, &length, span);
    if (length == 0 || status != NVME_SUCCESS)
        return status;
    *span = (struct host_span){.is_local = true};
    return skip(walk, length);
}

static enum nvme_status move(struct prp_walk* walk, enum ssd_dma_route route, uintptr_t local, uint32_t length) {
    enum nvme_status status;
    do {
        struct host_span span;
        uint32_t left = length;
        if ((status = take_span(walk, &left, &span)) != NVME_SUCCESS)
            break;
        const bool fetches = route == SSD_DMA_FROM_HOST;
        status = status_of_dma(dma_run(&(struct ssd_dma_job){.source = fetches ? span.address : local,
                                                             .destination = fetches ? local : span.address,
                                                             .host_next = span.next,
                                                             .length = length - left,
                                                             .route = route}));
        local += length - left;
        length = left;
    } while (length > 0 && status == NVME_SUCCESS);
    return status;
}

enum nvme_status prp_fetch(struct prp_walk* walk, uintptr_t destination, uint32_t length) {
    return move(walk, SSD_DMA_FROM_HOST, destination, length);
}

enum nvme_status prp_send(struct prp_walk* walk, uintptr_t source, uint32_t length) {
    return move(walk, SSD_DMA_TO_HOST, source, length);
}

enum nvme_status receive_into(const struct command* command, void* data, uint32_t size) {
    struct prp_walk walk;
    enum nvme_status status = prp_begin(&walk, command, size);
    if (status == NVME_SUCCESS)
        status = prp_fetch(&walk, (uintptr_t)data, size);
    return status == NVME_SUCCESS ? prp_end(&walk) : status;
}

enum nvme_status reply_with(const struct command* command, const void* data, uint32_t size, uint64_t length) {
    if (length > MAX_TRANSFER)
        return NVME_INVALID_FIELD;
    struct prp_walk walk;
    const enum nvme_status status = prp_begin(&walk, command, length);
    if (status != NVME_SUCCESS || length == 0)
        return status;
    return prp_send(&walk, (uintptr_t)data, least(size, length));
}
