/* The old contents of what a transaction changes. Private to the library.
 *
 * An entry is durable before its range changes, and counts only if its checksum is right for the pool's epoch. So a
 * torn entry is ignored, and the one store that advances the epoch empties the log. */
#pragma once

#include "firmware/apps/pmem/library/pool.h"

/* Removes the entries of an earlier pool, whose epochs a new one will repeat. */
void undo_log_erase(struct pool* pool);
/* The range is whole words. */
void undo_log_append(struct pool* pool, struct pool_range range);
/* Empties the log, once all that was written back is durable. */
void undo_log_retire(struct pool* pool);
/* May be interrupted and repeated. Writes nothing if the log is empty. */
void undo_log_roll_back(struct pool* pool);
