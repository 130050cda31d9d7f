/* Reading, writing and discarding sectors together with their tags. A tag of zeros marks a sector of zeros. */
#pragma once

#include "firmware/host/block/journal.h"

/* With the volume entered, and the request checked. */
enum nvme_status tagged_read(struct journal* journal, const struct request* request);
enum nvme_status tagged_write(struct journal* journal, const struct request* request);
/* With the volume claimed: a Write Zeroes, or a Dataset Management that deallocates. */
enum nvme_status tagged_discard(struct journal* journal, const struct request* request);
