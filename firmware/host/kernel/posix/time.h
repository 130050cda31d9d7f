/* Simulated time, as a POSIX program gives it. */
#pragma once

#include "firmware/host/kernel/posix/calls.h"

/* Puts the calling thread to sleep until the event, or until the time that the timespec at `timeout` gives, counted
 * from the power-on or from now. */
void await_with_timeout(uintptr_t event, uintptr_t timeout, bool is_absolute);
