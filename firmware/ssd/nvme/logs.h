/* Get Log Page (5.14), for every page and those that a variant adds with vendor.h. The pages of errors, health and
 * what is supported are made here. */
#pragma once

#include "firmware/ssd/nvme/command.h"

enum { ERROR_LOG_ENTRIES = 16 };
/* In kelvins. Heat is not modelled. */
enum { TEMPERATURE = 313, TEMPERATURE_WARNING = 343, TEMPERATURE_CRITICAL = 358 };

/* A log page of any size. The firmware checks the offset, the length and the NSID, and moves the data. */
struct log_page {
    uint8_t id;
    /* In bytes. */
    uint32_t (*size)(void);
    /* Writes the part of the page that begins at `offset`, a multiple of SSD_PAGE_SIZE, over the SSD_PAGE_SIZE zeros at
     * `part`. It is called for each part that the host asks for, in the command's task, whose `task_page` is `part`.
     * It may wait. Any status but success ends the command. */
    enum nvme_status (*fill)(const struct command* command, uint32_t offset, void* part);
};

/* The size of a page that has a word for each identifier. */
uint32_t size_of_id_list(void);

/* What a Get Log Page asks for, in bytes. */
static inline uint64_t log_offset(const struct nvme_command* entry) {
    return (uint64_t)entry->cdw13 << 32 | entry->cdw12;
}

static inline uint64_t log_length(const struct nvme_command* entry) {
    return (((uint64_t)(entry->cdw11 & 0xffff) << 16 | entry->cdw10 >> 16) + 1) * 4;
}

enum nvme_status logs_get(struct command* command);
/* For a controller reset, which empties the error log but keeps its count. */
void logs_reset(void);

/* `command` is NULL for an error that belongs to none. */
void logs_record_error(const struct command* command, uint16_t status);

/* Raises an event for each critical warning that is new and that the host has asked to hear of. */
void logs_review_health(void);

/* Fills a field with text as the specification has it: padded with spaces, not terminated. */
void put_text(char* field, size_t size, const char* text);
