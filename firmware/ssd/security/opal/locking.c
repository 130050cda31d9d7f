#include "firmware/ssd/security/opal/locking.h"

#include "firmware/ssd/ftl/collect.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/security/erase.h"
#include "firmware/ssd/security/lock.h"
#include "firmware/ssd/security/media.h"

#include <string.h>

enum { TRY_LIMIT = 5 }; /* wrong passwords in a row, for each authority, until the next power cycle */

static struct locking_flags flags;
static struct { uint8_t sid, psid, admin1; } failures;

static bool is_read_locked(struct locking_flags range) {
    return range.read_lock_enabled && range.read_locked;
}

void locking_reset(void) {
    const struct opal_state* stored = &security_state.opal;
    flags = (struct locking_flags){.read_lock_enabled = stored->read_lock_enabled,
                                   .write_lock_enabled = stored->write_lock_enabled,
                                   .read_locked = stored->read_lock_enabled,
                                   .write_locked = stored->write_lock_enabled,
                                   .mbr_enabled = stored->mbr_enabled};
}

struct locking_flags locking_flags(void) {
    return flags;
}

/* There is no shadow MBR to show, and the host must not take the real blocks for it. A read lock takes the keys away,
 * and so stops writes too. */
bool locking_refuses(bool changes_blocks) {
    return (flags.mbr_enabled && !flags.mbr_done) || is_read_locked(flags) ||
           (changes_blocks && flags.write_lock_enabled && flags.write_locked);
}

static struct password_verifier verifier_of_label(const char* password) {
    struct password_verifier verifier;
    struct wrapping_key unused;
    password_enrol(&verifier, (struct byte_string){(const uint8_t*)password, strlen(password)}, &unused);
    return verifier;
}

static struct password_verifier verifier_of(uint64_t authority, const struct key_store* store) {
    if (authority == OPAL_PSID_AUTHORITY)
        return verifier_of_label(OPAL_PSID);
    if (authority == OPAL_SID)
        return store->state.opal.has_owner ? store->sid : verifier_of_label(OPAL_MSID);
    return store->admin1;
}

enum opal_status locking_authenticate(uint64_t authority, struct byte_string password, struct wrapping_key* key) {
    uint8_t* failed = authority == OPAL_SID      ? &failures.sid
                      : authority == OPAL_ADMIN1 ? &failures.admin1
                                                 : &failures.psid;
    if (*failed == TRY_LIMIT)
        return OPAL_AUTHORITY_LOCKED_OUT;
    struct key_store store;
    key_store_read(&store);
    const struct password_verifier verifier = verifier_of(authority, &store);
    explicit_bzero(&store, sizeof store);
    *failed = password_matches(&verifier, password, key) ? 0 : *failed + 1;
    return *failed == 0 ? OPAL_SUCCESS : OPAL_NOT_AUTHORIZED;
}

static void read_unwrapped(struct key_store* store, const struct wrapping_key* key) {
    key_store_read(store);
    if (store->state.opal.read_lock_enabled)
        secrets_unwrap(store, key);
}

static void commit_wrapped(struct key_store* store, const struct wrapping_key* key) {
    if (store->state.opal.read_lock_enabled)
        secrets_wrap(store, key);
    key_store_commit(store);
}

void locking_set_password(uint64_t authority, struct byte_string password, struct wrapping_key* key) {
    struct key_store store;
    if (authority == OPAL_ADMIN1) {
        read_unwrapped(&store, key);
        password_enrol(&store.admin1, password, key);
        commit_wrapped(&store, key);
    } else {
        key_store_read(&store);
        password_enrol(&store.sid, password, key);
        store.state.opal.has_owner = true;
        key_store_commit(&store);
    }
}

static void store_flags(struct locking_flags wanted, const struct wrapping_key* key) {
    struct key_store store;
    read_unwrapped(&store, key);
    store.state.opal.read_lock_enabled = wanted.read_lock_enabled;
    store.state.opal.write_lock_enabled = wanted.write_lock_enabled;
    store.state.opal.mbr_enabled = wanted.mbr_enabled;
    if (memcmp(&store.state, &security_state, sizeof security_state) != 0)
        commit_wrapped(&store, key);
    explicit_bzero(&store, sizeof store);
}

/* The secrets are not kept in DRAM for a later time, so the host's lock must be open already. */
static bool open_media(const struct wrapping_key* key) {
    struct key_store store;
    read_unwrapped(&store, key);
    const bool opened = lock_is_open() && media_open(&store.secrets);
    explicit_bzero(&store, sizeof store);
    return opened;
}

enum opal_status locking_set_flags(struct locking_flags wanted, const struct wrapping_key* key) {
    if (is_read_locked(flags) && !is_read_locked(wanted)) {
        if (!open_media(key))
            return OPAL_FAIL;
        print_line("Opal: unlocked");
    } else if (!is_read_locked(flags) && is_read_locked(wanted)) {
        buffer_empty();
        media_close();
        print_line("Opal: locked");
    }
    store_flags(wanted, key);
    flags = wanted;
    return OPAL_SUCCESS;
}

/* The code changes first, so a cut leaves an inactive drive that opens with the host's secrets, whichever it has. */
enum opal_status locking_activate(void) {
    if (security_state.opal.is_active)
        return OPAL_SUCCESS;
    if (!media_are_open() || (has_acm() && security_state.code_owner != CODE_OF_DRIVE && !media_draw_code()))
        return OPAL_FAIL;
    struct key_store store;
    key_store_read(&store);
    store.admin1 = verifier_of(OPAL_SID, &store);
    store.state.opal.is_active = true;
    key_store_commit(&store);
    print_line("Opal: activated");
    return OPAL_SUCCESS;
}

/* Commits a copy of the key store, whose secrets are not wrapped, without the Locking SP. */
static void commit_reverted(struct key_store* store) {
    store->admin1 = (struct password_verifier){0};
    store->state.opal = (struct opal_state){.has_owner = store->state.opal.has_owner};
    key_store_commit(store);
    failures.admin1 = 0;
    locking_reset();
    print_line("Opal: reverted");
}

/* An access-control memory has just been erased, and the host's code is not known. If the host's lock is shut, the
 * memory keeps the factory's code, and the drive waits to be provisioned. */
static bool reopen_erased_media(void) {
    if (!lock_is_open())
        return true;
    if (!has_acm())
        return media_open_as_stored();
    acm_command(SSD_ACM_PRESENT); /* Its operand is all zeros after each command, as the factory's code is. */
    return media_draw_code();
}

enum opal_status locking_revert(bool all) {
    const bool destroys = security_state.opal.is_active;
    if (destroys && collect_worn_out())
        return OPAL_FAIL;
    if (destroys)
        media_close();
    struct key_store store;
    key_store_read(&store);
    if (all) {
        store.sid = (struct password_verifier){0};
        store.state.opal.has_owner = false;
        failures.sid = 0;
    }
    if (destroys) {
        erase_draw_share(&store);
        store.state.must_discard = true;
        store.state.code_owner = CODE_OF_HOST;
    }
    commit_reverted(&store);
    if (!destroys)
        return OPAL_SUCCESS;
    const bool erased = erase_finish();
    return reopen_erased_media() && erased ? OPAL_SUCCESS : OPAL_FAIL;
}

enum opal_status locking_revert_keeping_data(const struct wrapping_key* key) {
    if (is_read_locked(flags))
        return OPAL_FAIL;
    struct key_store store;
    read_unwrapped(&store, key);
    commit_reverted(&store);
    return OPAL_SUCCESS;
}
