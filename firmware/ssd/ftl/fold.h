/* Folding: moving what the SLC cache holds to blocks with several bits in a cell, the oldest first. It goes on only
 * while the drive is idle, so a host that fills the cache writes past it from then on. */
#pragma once

void fold_task(void* argument);
/* Starts on the cache's blocks that have become urgent, and lets the task know of those that have been closed. */
void fold_review(void);
/* Between these two, only urgent blocks are folded. */
void fold_pause(void);
void fold_resume(void);
/* During a pause: returns when no block is being folded, and none is urgent. */
void fold_finish(void);
