/* FESSD. A write is acknowledged once its plaintext is in the buffer, which the access-control memory guards, and is
 * encrypted on its way to the flash. So the host does not wait for the cipher, but plaintext must not linger. */
#include "firmware/ssd/buffer/policy.h"

/* Plaintext that was written under another key slot must go through the cipher before it is read under this one. */
static bool is_under_another_key(const struct slot* slot, const struct page_access* read) {
    return slot->key_slot != read->key_slot && slot_has_data(slot);
}

const struct buffer_policy encrypt_after_policy = {
    .buffer_to_flash = SSD_CIPHER_ENCRYPT,
    .flash_to_host = SSD_CIPHER_DECRYPT,
    .scrubs_free_slots = true,
    .drains_before_read = is_under_another_key,
};
