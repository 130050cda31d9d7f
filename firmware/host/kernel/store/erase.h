/* The driver of persistent memory's secure erase. */
#pragma once

#include "firmware/abi/secure_erase.h"

#include <stdint.h>

/* Erases all of it, unless something is stored from `limit` on. Returns when that is done or refused. */
enum secure_erase_status secure_erase(uint64_t limit);
