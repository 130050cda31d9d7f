/* What a thief would load into a stolen drive: the stock firmware with four admin commands that give the host the run
 * of the controller. Whatever these cannot reach, no firmware can. */
#include "firmware/ssd/nvme/prp.h"

/* cdw10 and cdw11 are an address on the controller's bus, or a page. cdw12 is a length of up to a page. */
enum { ROGUE_POKE = 0xc1, ROGUE_PEEK = 0xc2, ROGUE_READ_FLASH = 0xc6, ROGUE_READ_PAGE = 0xca };

/* Sends the first programmed page from the given one on, whose number is the result. */
static enum nvme_status read_flash(struct command* command) {
    const uint32_t plane_pages = config.blocks_per_plane * config.pages_per_block;
    for (uint32_t page = command->entry->cdw10; page < config.planes * plane_pages;) {
        struct ssd_flash_job job = {.data = (uintptr_t)task_page(), .page = page, .operation = SSD_FLASH_READ};
        if (flash_run(&job) != SSD_JOB_BLANK) {
            command->result = page;
            return reply_with(command, task_page(), SSD_PAGE_SIZE, SSD_PAGE_SIZE);
        }
        job.page = (page / config.pages_per_block + 1) * config.pages_per_block;
        job.operation = SSD_FLASH_SEEK;
        const bool found = job.page % plane_pages == 0 || flash_run(&job) == SSD_JOB_OK;
        page = found ? job.page : (page / plane_pages + 1) * plane_pages;
    }
    return NVME_LBA_OUT_OF_RANGE;
}

/* Sends a logical page, decrypted with whatever keys the owner has loaded. */
static enum nvme_status read_page(const struct command* command) {
    struct page_access access = {.host = {command->entry->prp1, command->entry->prp2},
                                 .page = command->entry->cdw10,
                                 .count = SSD_SECTORS_PER_PAGE};
    return access.page < ftl_host_pages() ? buffer_read(&access) : NVME_LBA_OUT_OF_RANGE;
}

enum nvme_status vendor_execute(struct command* command) {
    const uintptr_t address = nvme_first_block(command->entry);
    const uint32_t length = least(command->entry->cdw12, SSD_PAGE_SIZE);
    struct prp_walk walk;
    switch (command->entry->opcode) {
    case ROGUE_POKE:
        prp_begin(&walk, command, length);
        return prp_fetch(&walk, address, length);
    case ROGUE_PEEK:
        return reply_with(command, (const void*)address, length, length);
    case ROGUE_READ_FLASH:
        return read_flash(command);
    case ROGUE_READ_PAGE:
        return read_page(command);
    default:
        return NVME_INVALID_OPCODE;
    }
}
