#include "firmware/ssd/security/erase.h"

#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/security/media.h"

void erase_draw_share(struct key_store* store) {
    draw_random(store->secrets.share, sizeof store->secrets.share);
    store->state.must_purge |= !store->state.has_share;
    store->state.has_share = true;
}

void erase_replace_share(void) {
    struct key_store store;
    key_store_read(&store);
    erase_draw_share(&store);
    key_store_commit(&store);
    key_store_read(&store);
    media_change_share(store.secrets.share);
    explicit_bzero(&store, sizeof store);
}

/* None of this needs a secret. An access-control memory is left with the factory's code. */
static bool discard(void) {
    if (has_acm())
        acm_command(SSD_ACM_ERASE);
    if (damage_status() ? damage_wipe(false) != NVME_SUCCESS : !ftl_trim(0, ftl_host_pages()))
        return false;
    if (has_acm())
        return true;
    buffer_wipe();
    if (!buffer_open())
        return false;
    buffer_scrub_all();
    buffer_close();
    return true;
}

RARE bool erase_finish(void) {
    if (security_state.must_discard) {
        if (!discard())
            return false;
        security_state.must_discard = false;
        key_store_save_state();
    }
    if (!security_state.must_purge)
        return true;
    if (damage_status())
        return false;
    const bool purged = ftl_purge();
    security_state.must_purge = false;
    key_store_save_state();
    return purged;
}
