/* The pages that Identify and Get Log Page return (5.14 and 5.15), under the specification's names. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

struct nvme_count {
    uint64_t low, high;
};

enum {
    NVME_OACS_SECURITY = 1 << 0,
    NVME_OACS_FORMAT = 1 << 1,
    NVME_OACS_FIRMWARE = 1 << 2,
    NVME_OACS_NAMESPACES = 1 << 3,
    NVME_OACS_SELF_TEST = 1 << 4,

    NVME_ONCS_COMPARE = 1 << 0,
    NVME_ONCS_WRITE_UNCORRECTABLE = 1 << 1,
    NVME_ONCS_DATASET_MANAGEMENT = 1 << 2,
    NVME_ONCS_WRITE_ZEROES = 1 << 3,
    NVME_ONCS_SAVED_FEATURES = 1 << 4,
    NVME_ONCS_TIMESTAMP = 1 << 6,
    NVME_ONCS_VERIFY = 1 << 7,
    NVME_ONCS_COPY = 1 << 8,

    NVME_LPA_COMMANDS = 1 << 1,
    NVME_LPA_OFFSETS = 1 << 2,
    NVME_LPA_TELEMETRY = 1 << 3,

    NVME_FNA_CRYPTO_ERASE = 1 << 2,
    NVME_SANICAP_CRYPTO_ERASE = 1 << 0,
    NVME_SANICAP_BLOCK_ERASE = 1 << 1,
};

struct nvme_controller_data {
    uint16_t vid, ssvid;
    char sn[20], mn[40], fr[8];
    uint8_t rab, ieee[3], cmic, mdts;
    uint16_t cntlid;
    uint32_t ver;
    uint8_t reserved84[27];
    uint8_t cntrltype;
    uint8_t reserved112[144];
    uint16_t oacs;
    uint8_t acl, aerl, frmw, lpa, elpe, npss, avscc, apsta;
    uint16_t wctemp, cctemp;
    uint8_t reserved270[10];
    struct nvme_count tnvmcap, unvmcap;
    uint32_t rpmbs;
    uint16_t edstt;
    uint8_t dsto, fwug;
    uint8_t reserved320[8];
    uint32_t sanicap;
    uint8_t reserved332[180];
    uint8_t sqes, cqes;
    uint16_t maxcmd;
    uint32_t nn;
    uint16_t oncs, fuses;
    uint8_t fna, vwc;
    uint8_t reserved526[8];
    uint16_t ocfs;
    uint32_t sgls;
    uint8_t reserved540[228];
    char subnqn[256];
    uint8_t reserved1024[2048];
    uint8_t buffer_kind; /* vendor specific: enum ssd_buffer_kind */
    uint8_t encryption;  /* vendor specific: enum ssd_encryption */
    uint8_t reserved3074[1022];
};
static_assert(offsetof(struct nvme_controller_data, oacs) == 256, "Identify Controller");
static_assert(offsetof(struct nvme_controller_data, sanicap) == 328, "Identify Controller");
static_assert(offsetof(struct nvme_controller_data, sgls) == 536, "Identify Controller");
static_assert(offsetof(struct nvme_controller_data, vwc) == 525, "Identify Controller");
static_assert(sizeof(struct nvme_controller_data) == 4096, "Identify Controller");

struct nvme_lba_format {
    uint16_t ms;
    uint8_t lbads, rp;
};

struct nvme_namespace_data {
    uint64_t nsze, ncap, nuse;
    uint8_t nsfeat, nlbaf, flbas, mc, dpc, dps, nmic, rescap, fpi, dlfeat;
    uint8_t reserved34[14];
    struct nvme_count nvmcap;
    uint16_t npwg, npwa, npdg, npda, nows;
    uint16_t mssrl;
    uint32_t mcl;
    uint8_t msrc;
    uint8_t reserved81[47];
    struct nvme_lba_format lbaf[16];
    uint8_t reserved192[3904];
};
static_assert(sizeof(struct nvme_namespace_data) == 4096, "Identify Namespace");

/* 4.11; Namespace Attachment takes one too. */
struct nvme_controller_list {
    uint16_t count;
    uint16_t ids[2047];
};
static_assert(sizeof(struct nvme_controller_list) == 4096, "Controller List");

struct nvme_error_entry {
    uint64_t count;
    uint16_t sq_id, id, status, location;
    uint64_t lba;
    uint32_t nsid;
    uint8_t reserved28[36];
};
static_assert(sizeof(struct nvme_error_entry) == 64, "Error Information");

enum {
    NVME_WARNING_SPARE = 1 << 0,
    NVME_WARNING_TEMPERATURE = 1 << 1,
    NVME_WARNING_RELIABILITY = 1 << 2,
    NVME_WARNING_READ_ONLY = 1 << 3,
    NVME_WARNING_BACKUP = 1 << 4, /* the volatile memory's backup has failed */
};

struct nvme_health_log {
    uint8_t critical_warning;
    uint8_t temperature[2];
    uint8_t available_spare, spare_threshold, percentage_used;
    uint8_t reserved6[26];
    struct nvme_count units_read, units_written, reads, writes, busy_minutes;
    struct nvme_count power_cycles, power_on_hours, unsafe_shutdowns, media_errors, error_entries;
    uint8_t reserved192[320];
};
static_assert(sizeof(struct nvme_health_log) == 512, "SMART / Health Information");

struct nvme_firmware_log {
    uint8_t afi, reserved1[7];
    char revision[7][8];
    uint8_t reserved64[448];
};
static_assert(sizeof(struct nvme_firmware_log) == 512, "Firmware Slot Information");

/* Commands Supported and Effects. The logs of supported pages and of features are lists of such words too. */
struct nvme_command_effects {
    uint32_t admin[256], io[256];
    uint8_t reserved2048[2048];
};

enum {
    NVME_EFFECT_SUPPORTED = 1 << 0,
    NVME_EFFECT_BLOCKS = 1 << 1,    /* it may change what blocks hold */
    NVME_EFFECT_NAMESPACE = 1 << 2, /* or a namespace's capabilities */
    NVME_EFFECT_INVENTORY = 1 << 3, /* or which namespaces there are */
    NVME_EFFECT_ALONE = 2 << 16,    /* no other command should be outstanding */
    NVME_SCOPE_NAMESPACE = 1 << 20, /* of a feature */
    NVME_SCOPE_CONTROLLER = 1 << 21,
};

struct __attribute__((packed)) nvme_self_test_result {
    uint8_t status; /* the kind of test, above its outcome */
    uint8_t segment, valid, reserved3;
    uint64_t power_on_hours;
    uint32_t nsid;
    uint64_t lba;
    uint8_t status_type, status_code, vendor[2];
};

enum { NVME_SELF_TEST_RESULTS = 20 };

struct nvme_self_test_log {
    uint8_t operation, percent_done, reserved2[2];
    struct nvme_self_test_result results[NVME_SELF_TEST_RESULTS]; /* the newest first */
};
static_assert(sizeof(struct nvme_self_test_log) == 564, "Device Self-test");

struct nvme_telemetry_header {
    uint8_t id, reserved1[4], ieee[3];
    uint16_t last_blocks[3]; /* of each data area, in units of 512 bytes */
    uint8_t reserved14[367];
    uint8_t host_generation, controller_has_data, controller_generation;
    uint8_t reason[128];
};
static_assert(sizeof(struct nvme_telemetry_header) == 512, "Telemetry");

enum nvme_sanitize_state { NVME_NEVER_SANITIZED, NVME_SANITIZED, NVME_SANITIZING, NVME_SANITIZE_HAS_FAILED };
enum { NVME_SANITIZE_GLOBAL_DATA_ERASED = 1 << 8 };

struct nvme_sanitize_log {
    uint16_t sprog, sstat;
    uint32_t scdw10;
    uint32_t estimates[6]; /* in seconds; all ones where there is none */
    uint8_t reserved32[480];
};
static_assert(sizeof(struct nvme_sanitize_log) == 512, "Sanitize Status");
