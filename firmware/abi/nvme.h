/* Registers, commands and statuses of NVM Express 2.0. Sections are numbered as in revision 1.4, which had the base
 * specification and the NVM command set in one document. */
#pragma once

#include <assert.h>
#include <stdint.h>

/* A block has this size unless its namespace has been formatted otherwise. */
enum { NVME_PAGE_SIZE = 4096, NVME_BLOCK_SIZE = 512, NVME_VERSION = 0x20000 };
#define NVME_ALL_NAMESPACES 0xffffffffU

/* 3.1 */
enum nvme_register {
    NVME_CAP = 0x00,
    NVME_VS = 0x08,
    NVME_INTMS = 0x0c,
    NVME_INTMC = 0x10,
    NVME_CC = 0x14,
    NVME_CSTS = 0x1c,
    NVME_NSSR = 0x20,
    NVME_AQA = 0x24,
    NVME_ASQ = 0x28,
    NVME_ACQ = 0x30,
    NVME_CRTO = 0x68,
    NVME_DOORBELLS = 0x1000, /* for each queue pair, the submission tail and then the completion head */
};

enum {
    NVME_CAP_CONTIGUOUS_SHIFT = 16,
    NVME_CAP_TIMEOUT_SHIFT = 24, /* in units of 500 ms */
    NVME_CAP_STRIDE_SHIFT = 32,
    NVME_CAP_SUBSYSTEM_RESET_SHIFT = 36,
    NVME_CAP_NVM_SET_SHIFT = 37,
    NVME_CAP_READY_WITH_MEDIA_SHIFT = 59,

    NVME_CC_ENABLE = 1 << 0,
    NVME_CC_COMMAND_SET = 7 << 4,
    NVME_CC_PAGE_SIZE = 15 << 7,
    NVME_CC_ARBITRATION = 7 << 11,
    NVME_CC_SHUTDOWN_NORMAL = 1 << 14,
    NVME_CC_SHUTDOWN = 3 << 14,
    NVME_CC_ENTRY_SIZES = 6 << 16 | 4 << 20,
    NVME_CC_ENTRY_SIZES_MASK = 0xff << 16,

    NVME_CSTS_READY = 1 << 0,
    NVME_CSTS_FATAL = 1 << 1,
    NVME_CSTS_SHUTTING_DOWN = 1 << 2,
    NVME_CSTS_SHUT_DOWN = 2 << 2,
    NVME_CSTS_SHUTDOWN = 3 << 2,
    NVME_CSTS_SUBSYSTEM_RESET = 1 << 4,

    NVME_NSSR_RESET = 0x4e564d65,
};

/* 4.2 */
struct nvme_command {
    uint8_t opcode;
    uint8_t flags; /* fused operation, and PRP or SGL */
    uint16_t id;
    uint32_t nsid;
    uint32_t cdw2, cdw3;
    uint64_t metadata;
    uint64_t prp1, prp2;
    uint32_t cdw10, cdw11, cdw12, cdw13, cdw14, cdw15;
};
static_assert(sizeof(struct nvme_command) == 64, "a submission queue entry");

/* In `flags`: the command's two pointers are a descriptor of a scatter-gather list. */
enum { NVME_FLAG_SGL = 1 << 6 };

/* 4.4 */
struct nvme_sgl_descriptor {
    uint64_t address;
    uint32_t length;
    uint8_t reserved[3];
    uint8_t type;
};
enum { NVME_SGL_DATA = 0x00, NVME_SGL_SEGMENT = 0x20, NVME_SGL_LAST_SEGMENT = 0x30 };

/* 4.6 */
struct nvme_completion {
    uint32_t result;
    uint32_t reserved;
    uint16_t sq_head;
    uint16_t sq_id;
    uint16_t id;
    uint16_t status; /* above the phase bit */
};
static_assert(sizeof(struct nvme_completion) == 16, "a completion queue entry");

/* Set in the opcode of a command that returns data. */
enum { NVME_DATA_TO_HOST = 2 };

enum nvme_admin_opcode {
    NVME_DELETE_SQ = 0x00,
    NVME_CREATE_SQ = 0x01,
    NVME_GET_LOG_PAGE = 0x02,
    NVME_DELETE_CQ = 0x04,
    NVME_CREATE_CQ = 0x05,
    NVME_IDENTIFY = 0x06,
    NVME_ABORT = 0x08,
    NVME_SET_FEATURES = 0x09,
    NVME_GET_FEATURES = 0x0a,
    NVME_ASYNC_EVENT = 0x0c,
    NVME_NAMESPACE_MANAGEMENT = 0x0d,
    NVME_FIRMWARE_COMMIT = 0x10,
    NVME_FIRMWARE_DOWNLOAD = 0x11,
    NVME_SELF_TEST = 0x14,
    NVME_NAMESPACE_ATTACHMENT = 0x15,
    NVME_FORMAT = 0x80,
    NVME_SECURITY_SEND = 0x81,
    NVME_SECURITY_RECEIVE = 0x82,
    NVME_SANITIZE = 0x84,
};

enum nvme_io_opcode {
    NVME_FLUSH = 0x00,
    NVME_WRITE = 0x01,
    NVME_READ = 0x02,
    NVME_WRITE_UNCORRECTABLE = 0x04,
    NVME_COMPARE = 0x05,
    NVME_WRITE_ZEROES = 0x08,
    NVME_DATASET_MANAGEMENT = 0x09,
    NVME_VERIFY = 0x0c,
    NVME_COPY = 0x19,
};

enum {
    NVME_QUEUE_CONTIGUOUS = 1 << 0, /* in cdw11 of the queue creations */
    NVME_QUEUE_INTERRUPTS = 1 << 1,
    NVME_FORMAT_ERASE = 1 << 9, /* in cdw10: the user data erase */
    NVME_FORMAT_CRYPTO_ERASE = 2 << 9,
    NVME_IO_FUA = 1 << 30,        /* in cdw12 */
    NVME_DSM_DEALLOCATE = 1 << 2, /* in cdw11 */
};

/* 4.6.1: the status code type above the status code. */
enum nvme_status {
    NVME_SUCCESS = 0x000,
    NVME_INVALID_OPCODE = 0x001,
    NVME_INVALID_FIELD = 0x002,
    NVME_DATA_TRANSFER_ERROR = 0x004,
    NVME_INTERNAL_ERROR = 0x006,
    NVME_ABORT_REQUESTED = 0x007,
    NVME_ABORTED_BY_SQ_DELETION = 0x008,
    NVME_INVALID_NAMESPACE = 0x00b,
    NVME_COMMAND_SEQUENCE_ERROR = 0x00c,
    NVME_INVALID_SGL_SEGMENT = 0x00d,
    NVME_INVALID_SGL_COUNT = 0x00e,
    NVME_INVALID_SGL_LENGTH = 0x00f,
    NVME_INVALID_SGL_TYPE = 0x011,
    NVME_INVALID_PRP_OFFSET = 0x013,
    NVME_SANITIZE_FAILED = 0x01c,
    NVME_SANITIZE_IN_PROGRESS = 0x01d,
    NVME_INVALID_SGL_GRANULARITY = 0x01e,
    NVME_LBA_OUT_OF_RANGE = 0x080,
    NVME_NAMESPACE_NOT_READY = 0x082,

    NVME_INVALID_CQ = 0x100,
    NVME_INVALID_QUEUE_ID = 0x101,
    NVME_INVALID_QUEUE_SIZE = 0x102,
    NVME_ABORT_LIMIT_EXCEEDED = 0x103,
    NVME_ASYNC_EVENT_LIMIT_EXCEEDED = 0x105,
    NVME_INVALID_FIRMWARE_SLOT = 0x106,
    NVME_INVALID_FIRMWARE_IMAGE = 0x107,
    NVME_INVALID_VECTOR = 0x108,
    NVME_INVALID_LOG_PAGE = 0x109,
    NVME_INVALID_FORMAT = 0x10a,
    NVME_NEEDS_CONVENTIONAL_RESET = 0x10b,
    NVME_INVALID_QUEUE_DELETION = 0x10c,
    NVME_FEATURE_NOT_SAVEABLE = 0x10d,
    NVME_FEATURE_NOT_CHANGEABLE = 0x10e,
    NVME_FEATURE_NOT_NAMESPACE_SPECIFIC = 0x10f,
    NVME_OVERLAPPING_RANGE = 0x114,
    NVME_INSUFFICIENT_CAPACITY = 0x115,
    NVME_NSID_UNAVAILABLE = 0x116,
    NVME_ALREADY_ATTACHED = 0x118,
    NVME_NOT_ATTACHED = 0x11a,
    NVME_NO_THIN_PROVISIONING = 0x11b,
    NVME_INVALID_CONTROLLER_LIST = 0x11c,
    NVME_SELF_TEST_IN_PROGRESS = 0x11d,
    NVME_SIZE_LIMIT_EXCEEDED = 0x183,

    NVME_WRITE_FAULT = 0x280,
    NVME_UNRECOVERED_READ_ERROR = 0x281,
    NVME_COMPARE_FAILURE = 0x285,
    NVME_ACCESS_DENIED = 0x286,

    NVME_ABORTED_BY_HOST = 0x371, /* never sent: a driver gives it to what was in flight at a reset */

    NVME_STATUS_MASK = 0x7ff,
    NVME_STATUS_MORE = 0x2000,
    NVME_STATUS_DO_NOT_RETRY = 0x4000,
};

/* 5.15.1 */
enum nvme_identify_what {
    NVME_IDENTIFY_NAMESPACE = 0,
    NVME_IDENTIFY_CONTROLLER = 1,
    NVME_IDENTIFY_ACTIVE_NAMESPACES = 2,
    NVME_IDENTIFY_DESCRIPTORS = 3,
    NVME_IDENTIFY_SET_NAMESPACE = 5, /* what is particular to one command set */
    NVME_IDENTIFY_SET_CONTROLLER = 6,
    NVME_IDENTIFY_SET_ACTIVE_NAMESPACES = 7,
    NVME_IDENTIFY_INDEPENDENT_NAMESPACE = 8,
    NVME_IDENTIFY_ALLOCATED_NAMESPACES = 0x10,
    NVME_IDENTIFY_ALLOCATED_NAMESPACE = 0x11,
    NVME_IDENTIFY_ATTACHED_CONTROLLERS = 0x12,
    NVME_IDENTIFY_CONTROLLERS = 0x13,
};

/* 5.19 and 5.20: in cdw10 */
enum { NVME_NAMESPACE_CREATE = 0, NVME_NAMESPACE_DELETE = 1, NVME_NAMESPACE_ATTACH = 0, NVME_NAMESPACE_DETACH = 1 };

/* 5.21.1 */
enum nvme_feature {
    NVME_FEATURE_ARBITRATION = 0x01,
    NVME_FEATURE_POWER = 0x02,
    NVME_FEATURE_TEMPERATURE = 0x04,
    NVME_FEATURE_ERROR_RECOVERY = 0x05,
    NVME_FEATURE_WRITE_CACHE = 0x06,
    NVME_FEATURE_QUEUES = 0x07,
    NVME_FEATURE_COALESCING = 0x08,
    NVME_FEATURE_VECTOR = 0x09,
    NVME_FEATURE_ATOMICITY = 0x0a,
    NVME_FEATURE_EVENTS = 0x0b,
    NVME_FEATURE_TIMESTAMP = 0x0e,
};

/* In cdw10 of Get Features, and of Set Features. */
enum nvme_feature_select { NVME_SELECT_CURRENT, NVME_SELECT_DEFAULT, NVME_SELECT_SAVED, NVME_SELECT_CAPABILITIES };
enum { NVME_SELECT_SHIFT = 8, NVME_SAVE_SHIFT = 31 };

/* 5.24: in cdw10 */
enum nvme_sanitize_action {
    NVME_SANITIZE_EXIT_FAILURE = 1,
    NVME_SANITIZE_BLOCK_ERASE,
    NVME_SANITIZE_OVERWRITE,
    NVME_SANITIZE_CRYPTO_ERASE,
    NVME_SANITIZE_ACTION_MASK = 7,
};

/* 5.14.1 */
enum nvme_log {
    NVME_LOG_SUPPORTED = 0x00,
    NVME_LOG_ERRORS = 0x01,
    NVME_LOG_HEALTH = 0x02,
    NVME_LOG_FIRMWARE = 0x03,
    NVME_LOG_COMMANDS = 0x05,
    NVME_LOG_SELF_TEST = 0x06,
    NVME_LOG_HOST_TELEMETRY = 0x07,
    NVME_LOG_CONTROLLER_TELEMETRY = 0x08,
    NVME_LOG_FEATURES = 0x12,
    NVME_LOG_SANITIZE = 0x81,
};
enum { NVME_LOG_RETAIN_EVENT = 1 << 15 };

/* The identifiers of log pages and of features are vendor-specific from this one on. */
enum { NVME_FIRST_VENDOR_ID = 0xc0 };

/* 6.7 */
struct nvme_range {
    uint32_t attributes;
    uint32_t blocks;
    uint64_t lba;
};

/* A source of Copy, in format 0. */
struct nvme_copy_range {
    uint64_t reserved;
    uint64_t lba;
    uint16_t blocks; /* less one */
    uint8_t unused[14];
};
static_assert(sizeof(struct nvme_copy_range) == 32, "a source range");

/* The drive has two LBA formats: blocks of 512 bytes, and of 4 KiB. This many sectors of 512 bytes make one. */
enum { NVME_LBA_FORMATS = 2, NVME_FORMAT_INDEX_MASK = 0xf };
static inline uint32_t nvme_sector_shift(uint32_t lba_format) {
    return 3 * lba_format;
}

static inline uint32_t nvme_copy_count(const struct nvme_command* command) {
    return (command->cdw12 & 0xff) + 1;
}

static inline uint64_t nvme_first_block(const struct nvme_command* command) {
    return (uint64_t)command->cdw11 << 32 | command->cdw10;
}

static inline uint32_t nvme_block_count(const struct nvme_command* command) {
    return (command->cdw12 & 0xffff) + 1;
}

static inline uint32_t nvme_range_count(const struct nvme_command* command) {
    return (command->cdw10 & 0xff) + 1;
}
