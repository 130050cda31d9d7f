#pragma once

#include "firmware/host/block/journal.h"

/* Copies all that is committed to where it belongs, and frees its sections. One may be under way for each journal. If
 * it fails, the sections stay, and reads go on finding them. */
enum nvme_status write_back(struct journal* journal);
