#include "firmware/ssd/kernel/activity.h"

#include "firmware/ssd/kernel/hardware.h"

static uint32_t active_commands;
static uint64_t quiet_since;

void activity_start(void) {
    if (retained->busy & 1)
        retained->busy += 2 * retained->ticks_before - 1;
}

void activity_command_begins(void) {
    if (active_commands++ == 0)
        retained->busy -= 2 * ticks_on() - 1;
}

void activity_command_ends(void) {
    if (--active_commands == 0) {
        quiet_since = read_time();
        retained->busy += 2 * (retained->ticks_before + quiet_since) - 1;
    }
}

void activity_restart_idle_timer(void) {
    quiet_since = read_time();
}

bool activity_is_idle(void) {
    return active_commands == 0 && read_time() >= quiet_since + config.idle_ticks;
}

uint64_t activity_next_idle_check(void) {
    const bool idle_soon = active_commands == 0 && !activity_is_idle();
    return (idle_soon ? quiet_since : read_time()) + config.idle_ticks;
}

/* A cut may come a few ticks before the core's own time, so the sum can be just below zero. */
uint64_t activity_busy_ticks(void) {
    const int64_t doubled = retained->busy + (active_commands > 0 ? 2 * ticks_on() - 1 : 0);
    return doubled > 0 ? doubled / 2 : 0;
}
