/* Vendor-specific log pages and features, for a variant of the firmware. Any number of files may declare them, and no
 * stock file has to be replaced:
 *
 *     VENDOR_LOG_PAGE(0xc0, .size = size_of_mine, .fill = fill_mine);
 *     VENDOR_FEATURE(0xc0, .get = get_mine, .set = set_mine, .reset = reset_mine);
 *
 * Both kinds belong to the controller, not to a namespace. They are served on a locked or damaged drive too, so a page
 * that would give data away must ask `security_is_locked`. For a whole command of your own, see `vendor_execute`. */
#pragma once

#include "firmware/ssd/nvme/logs.h"

#include <assert.h>

/* It cannot be saved. `get` and `set` run in the command's task, once the firmware has checked Select, Save and the
 * NSID. They may wait, and may move data with `reply_with` and `receive_into` of prp.h. */
struct vendor_feature {
    uint8_t id;
    /* Puts the current value in `command->result`. */
    enum nvme_status (*get)(struct command* command);
    /* The new value is in `command->entry->cdw11`. Without this, the status is Feature Not Changeable. */
    enum nvme_status (*set)(struct command* command);
    /* Optional. Restores the default: at power-on, before the flash is mounted, and at each controller reset. */
    void (*reset)(void);
};

/* The arguments after the identifier are the fields of a `struct log_page`, or of a `struct vendor_feature`. */
#define VENDOR_LOG_PAGE(identifier, ...) VENDOR_ENTRY(log_page, identifier, __LINE__, __VA_ARGS__)
#define VENDOR_FEATURE(identifier, ...) VENDOR_ENTRY(vendor_feature, identifier, __LINE__, __VA_ARGS__)

/* The linker gathers each kind's entries into an array; see image.ld. */
#define VENDOR_ENTRY(kind, identifier, line, ...)                                                                      \
    static_assert((identifier) >= NVME_FIRST_VENDOR_ID && (identifier) <= UINT8_MAX,                                   \
                  "a vendor-specific identifier is from 0xc0 to 0xff");                                                \
    __attribute__((used, section(".table." #kind))) static const struct kind VENDOR_NAME(kind, line) = {               \
        .id = (identifier), __VA_ARGS__}
#define VENDOR_NAME(kind, line) kind##_at_line_##line

/* Panics if two entries have one identifier, or if one lacks a function that it needs. */
void vendor_check_entries(void);

/* NULL if there is none. */
const struct log_page* vendor_find_log_page(uint8_t id);
const struct vendor_feature* vendor_find_feature(uint8_t id);

void vendor_reset_features(void);
