/* As dm-crypt: writes are encrypted into bounce pages, and reads are decrypted in place. */
#include "firmware/host/block/cipher.h"
#include "firmware/host/block/io.h"
#include "firmware/host/block/layer.h"
#include "firmware/host/block/task.h"
#include "firmware/runtime/cpu.h"

enum { WORD_BITS = 64, BOUNCE_PAGES = LAYER_MEMORY_SIZE / NVME_PAGE_SIZE };

static uint64_t taken[BOUNCE_PAGES / WORD_BITS];
static struct list short_of_pages;

static uint64_t bits_of(uint32_t first, uint32_t pages) {
    return ((1UL << pages) - 1) << first % WORD_BITS;
}

/* The lowest free run, so that the same few pages are used again while they are in the caches. */
static uint32_t take_pages(uint32_t pages) {
    for (;; task_wait(&short_of_pages)) {
        for (uint32_t word = 0; word < BOUNCE_PAGES / WORD_BITS; ++word) {
            uint64_t starts = ~taken[word];
            for (uint32_t page = 1; page < pages && starts; ++page)
                starts &= starts >> 1;
            if (starts) {
                const uint32_t first = word * WORD_BITS + __builtin_ctzl(starts);
                taken[word] |= bits_of(first, pages);
                return first;
            }
        }
    }
}

static void give_pages(uint32_t first, uint32_t pages) {
    taken[first / WORD_BITS] &= ~bits_of(first, pages);
    task_wake(&short_of_pages);
}

/* Encrypts and writes `count` of the request's sectors, from its `skipped`th on. */
static enum nvme_status write_part(const struct volume* volume, const struct request* request, uint32_t skipped,
                                   uint32_t count) {
    const uint64_t first = nvme_first_block(&request->command) + skipped;
    const uint32_t pages = (count + PAGE_SECTORS - 1) / PAGE_SECTORS, first_page = take_pages(pages);
    const uint8_t* plain = (const uint8_t*)request->data + skipped * SECTOR_SIZE;
    uint8_t* bounce = layer_memory + first_page * NVME_PAGE_SIZE;

    task_unlock();
    for (uint32_t index = 0; index < count; ++index)
        cipher_encrypt(volume, first + index, bounce + index * SECTOR_SIZE, plain + index * SECTOR_SIZE);
    struct request part = *request;
    part.command.cdw10 = first;
    part.command.cdw11 = first >> 32;
    part.command.cdw12 = (part.command.cdw12 & ~UINT16_MAX) | (count - 1);
    part.data = (uintptr_t)bounce;
    part.length = count * SECTOR_SIZE;
    task_lock();

    const enum nvme_status status = io_execute(&part);
    give_pages(first_page, pages);
    return status;
}

static enum nvme_status write_sectors(const struct volume* volume, const struct request* request) {
    enum { PART = IO_MOST_PAGES * PAGE_SECTORS };
    const uint32_t count = nvme_block_count(&request->command);
    enum nvme_status status = NVME_SUCCESS;
    for (uint32_t done = 0; done < count && !status; done += PART)
        status = write_part(volume, request, done, least(count - done, PART));
    return status;
}

static enum nvme_status read_sectors(const struct volume* volume, const struct request* request) {
    const enum nvme_status status = io_execute(request);
    if (status)
        return status;
    const uint64_t first = nvme_first_block(&request->command), end = first + nvme_block_count(&request->command);
    uint8_t* data = (uint8_t*)request->data;
    task_unlock();
    for (uint64_t sector = first; sector < end; ++sector, data += SECTOR_SIZE)
        if (!is_blank(data, SECTOR_SIZE))
            cipher_decrypt(volume, sector, data, data);
    task_lock();
    return NVME_SUCCESS;
}

static enum nvme_status serve(struct volume* volume, const struct request* request) {
    const enum nvme_status status = volume_check(volume, request);
    if (status)
        return status;
    if (request->command.opcode == NVME_READ)
        return read_sectors(volume, request);
    return request->command.opcode == NVME_WRITE ? write_sectors(volume, request) : io_execute(request);
}

const struct layer crypt_layer = {.serve = serve};
