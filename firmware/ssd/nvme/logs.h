/* Get Log Page (5.14): errors, health, the firmware's slot, and the pages that a variant adds with vendor.h. */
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

enum nvme_status logs_get(struct command* command);
/* For a controller reset, which empties the error log but keeps its count. */
void logs_reset(void);

/* `command` is NULL for an error that belongs to none. */
void logs_record_error(const struct command* command, uint16_t status);

/* Raises an event for each critical warning that is new and that the host has asked to hear of. */
void logs_review_health(void);

/* Fills a field with text as the specification has it: padded with spaces, not terminated. */
void put_text(char* field, size_t size, const char* text);
