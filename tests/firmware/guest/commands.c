#include "tests/firmware/guest/commands.h"

enum { WORDS_PER_BLOCK = NVME_BLOCK_SIZE / sizeof(uint32_t) };

struct nvme_command block_command(uint8_t opcode, uint64_t lba, uint32_t blocks) {
    return COMMAND(opcode, .nsid = 1, .cdw10 = lba, .cdw11 = lba >> 32, .cdw12 = blocks - 1);
}

struct nvme_command deallocate_command(uint32_t ranges) {
    return COMMAND(NVME_DATASET_MANAGEMENT, .nsid = 1, .cdw10 = ranges - 1, .cdw11 = NVME_DSM_DEALLOCATE);
}

struct nvme_command identify_command(uint8_t what, uint32_t nsid) {
    return COMMAND(NVME_IDENTIFY, .nsid = nsid, .cdw10 = what);
}

struct nvme_command log_command(uint8_t log, uint32_t length) {
    return COMMAND(NVME_GET_LOG_PAGE, .nsid = NVME_ALL_NAMESPACES, .cdw10 = (length / 4 - 1) << 16 | log);
}

static uint32_t word_at(uint64_t lba, uint32_t index, uint32_t version) {
    return version ? lba * WORDS_PER_BLOCK + index + version * 0x9e3779b9 : 0;
}

void fill_blocks(void* data, uint64_t lba, uint32_t blocks, uint32_t version) {
    for (uint32_t index = 0; index < blocks * WORDS_PER_BLOCK; ++index)
        ((uint32_t*)data)[index] = word_at(lba, index, version);
}

bool holds_blocks(const void* data, uint64_t lba, uint32_t blocks, uint32_t version) {
    for (uint32_t index = 0; index < blocks * WORDS_PER_BLOCK; ++index)
        if (((const uint32_t*)data)[index] != word_at(lba, index, version))
            return false;
    return true;
}
