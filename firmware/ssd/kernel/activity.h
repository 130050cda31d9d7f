/* Whether I/O commands are under way, and for how long in all they have been. Any core may ask whether the drive is
 * idle. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* At power-on: closes the busy period that the last power cut ended. */
void activity_start(void);

void activity_command_begins(void);
void activity_command_ends(void);
/* Counts the time without a command from now, as if one had just ended. */
void activity_restart_idle_timer(void);

/* Whether no command has been under way for `ssd.buffer.idle_after`. */
bool activity_is_idle(void);
/* When to ask that again: the earliest time at which the drive can next become idle. */
uint64_t activity_next_idle_check(void);

/* For which any command has been under way, in the drive's life. */
uint64_t activity_busy_ticks(void);
