/* Get Features and Set Features (5.21), with those that a variant adds with vendor.h. Saved values are in the drive's
 * record. */
#pragma once

#include "firmware/ssd/nvme/logs.h"

/* At power-on and at each controller reset. */
void features_reset(void);
/* Gives each feature its saved value, or else its default. It is part of a reset, and follows loading the record. */
void features_restore(void);
/* Forgets the values, current and saved, of NSIDs that are not allocated. The record is left to be stored. */
void features_forget_deleted(void);

enum nvme_status features_get(struct command* command);
enum nvme_status features_set(struct command* command);
/* Feature Identifiers Supported and Effects. */
extern const struct log_page features_log;

bool features_write_cache_enabled(void);
bool features_temperature_is_critical(uint32_t kelvins);
/* The critical warnings for which the host wants an event. */
uint8_t features_event_mask(void);
