/* Commands without their data pointers, and data that shows where it belongs. */
#pragma once

#include "firmware/abi/nvme.h"
#include "firmware/abi/nvme_data.h"

#include <stdbool.h>

#define COMMAND(...) ((struct nvme_command){.opcode = __VA_ARGS__})
#define FLUSH COMMAND(NVME_FLUSH, .nsid = 1)

enum { BLOCKS_PER_PAGE = NVME_PAGE_SIZE / NVME_BLOCK_SIZE };

/* Any command on a run of blocks, in namespace 1. For Copy the count is of source ranges. */
struct nvme_command block_command(uint8_t opcode, uint64_t lba, uint32_t blocks);
struct nvme_command deallocate_command(uint32_t ranges);
struct nvme_command identify_command(uint8_t what, uint32_t nsid);
struct nvme_command log_command(uint8_t log, uint32_t length);

/* Every word depends on its place on the drive and on `version`. Version 0 is all zeros. */
void fill_blocks(void* data, uint64_t lba, uint32_t blocks, uint32_t version);
bool holds_blocks(const void* data, uint64_t lba, uint32_t blocks, uint32_t version);
