#include "firmware/ssd/buffer/scrub.h"

#include "firmware/ssd/buffer/drain.h"
#include "firmware/ssd/buffer/policy.h"

static struct list* stale_slots(void) {
    return &this_shard()->slots.stale;
}

bool scrub_is_wanted(void) {
    return buffer_policy.scrubs_free_slots && !list_is_empty(stale_slots());
}

void scrub_one(void) {
    mutex_lock(&this_shard()->scrubbing);
    if (drain_claim(1) == NVME_SUCCESS) {
        drain_unclaim(1);
        if (!list_is_empty(stale_slots()))
            slot_scrub_one();
        drain_review();
    }
    mutex_unlock(&this_shard()->scrubbing);
}

/* Free slots are reused newest first, so those that a busy drive leaves unused for a whole round are at the far end. */
void scrub_lingering(void) {
    while (drain_is_possible() && scrub_is_wanted() && ((const struct slot*)stale_slots()->last)->lingering)
        scrub_one();
    for (struct slot* slot = list_first(stale_slots()); slot; slot = list_next(slot))
        slot->lingering = true;
}

void scrub_all(void) {
    while (drain_is_possible() && !list_is_empty(stale_slots()))
        scrub_one();
}

void scrub_wait(void) {
    mutex_lock(&this_shard()->scrubbing);
    mutex_unlock(&this_shard()->scrubbing);
}
