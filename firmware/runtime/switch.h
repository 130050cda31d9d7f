/* Switching between the stacks of cooperative tasks. */
#pragma once

/* A stack that is not running ends with so many words. The first is the address at which it goes on. */
enum { SWITCH_FRAME_WORDS = 14 };

/* Leaves the caller's stack pointer in `save`, and goes on with another. */
void switch_stack(void** save, void* restore);
