/* The host's memory that abuse may overwrite. */
#pragma once

#include "firmware/abi/board.h"

/* Far above the program, so that a pointer with a few bits changed does not land in it. */
#define HOST_ARENA (BOARD_RAM + 0x5000000)

enum { ARENA_PAGES = 8 };
