/* The pages that Identify and Get Log Page return (NVM Express 1.4, 5.14 and 5.15), under the specification's names. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

struct nvme_count {
    uint64_t low, high;
};

enum { NVME_OACS_SECURITY = 1 << 0, NVME_OACS_FORMAT = 1 << 1, NVME_OACS_NAMESPACES = 1 << 3 };
enum { NVME_ONCS_DATASET_MANAGEMENT = 1 << 2, NVME_ONCS_WRITE_ZEROES = 1 << 3 };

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
    uint8_t reserved312[200];
    uint8_t sqes, cqes;
    uint16_t maxcmd;
    uint32_t nn;
    uint16_t oncs, fuses;
    uint8_t fna, vwc;
    uint8_t reserved526[242];
    char subnqn[256];
    uint8_t reserved1024[2048];
    uint8_t buffer_kind; /* vendor specific: enum ssd_buffer_kind */
    uint8_t encryption;  /* vendor specific: enum ssd_encryption */
    uint8_t reserved3074[1022];
};
static_assert(offsetof(struct nvme_controller_data, oacs) == 256, "Identify Controller");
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
    uint8_t reserved74[54];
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
