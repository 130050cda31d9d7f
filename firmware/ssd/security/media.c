#include "firmware/ssd/security/media.h"

#include "firmware/ssd/buffer/transfer.h"
#include "firmware/ssd/kernel/print.h"
#include "firmware/ssd/nvme/damage.h"
#include "firmware/ssd/nvme/namespaces.h"

#include <string.h>

/* No real sector has these. */
#define KEY_CHECK_TWEAK UINT64_MAX
#define ACCESS_CODE_TWEAK (UINT64_MAX - 1)

static bool is_open;

static void write_secret(uintptr_t address, const uint8_t* bytes, size_t size) {
    for (size_t offset = 0; offset < size; ++offset)
        write8(address + offset, bytes[offset]);
}

static void load_share(const uint8_t share[SECURITY_KEY_SIZE]) {
    if (security_state.has_share)
        write_secret(SSD_AES + SSD_AES_SHARE, share, SECURITY_KEY_SIZE);
}

/* The engine takes whole sectors, and XTS encrypts their first block apart from the rest. */
static enum nvme_status encrypt_block(uint8_t slot, uint64_t tweak, const uint8_t* block, uint8_t* result) {
    uint8_t* sector = memcpy(task_page(), block, SECURITY_CODE_SIZE);
    const enum ssd_job_status status = dma_run(&(struct ssd_dma_job){.source = (uintptr_t)sector,
                                                                     .destination = (uintptr_t)sector,
                                                                     .sector = tweak,
                                                                     .length = SSD_SECTOR_SIZE,
                                                                     .cipher = SSD_CIPHER_ENCRYPT,
                                                                     .key_slot = slot});
    memcpy(result, sector, SECURITY_CODE_SIZE);
    explicit_bzero(sector, SECURITY_CODE_SIZE);
    return status_of_dma(status);
}

enum nvme_status media_key_check(uint8_t slot, uint8_t check[SECURITY_CODE_SIZE]) {
    return encrypt_block(slot, KEY_CHECK_TWEAK, zero_page, check);
}

void acm_command(enum ssd_acm_command command) {
    write64(SSD_ACM + SSD_ACM_COMMAND, command);
    while (acm_status_has(SSD_ACM_BUSY))
        sleep_briefly();
}

/* The code needs both the seed and the host's key, and so both locks guard the buffer. */
static bool use_own_code(const uint8_t seed[SECURITY_CODE_SIZE], enum ssd_acm_command command) {
    uint8_t code[SECURITY_CODE_SIZE];
    const bool derived = encrypt_block(0, ACCESS_CODE_TWEAK, seed, code) == NVME_SUCCESS;
    if (derived) {
        write_secret(SSD_ACM + SSD_ACM_CODE, code, sizeof code);
        acm_command(command);
    }
    explicit_bzero(code, sizeof code);
    if (!derived || !acm_status_has(SSD_ACM_MATCHED) || acm_status_has(SSD_ACM_REFUSED))
        return false;
    media_set_code_owner(CODE_OF_DRIVE);
    return true;
}

void media_set_code_owner(enum code_owner owner) {
    if (security_state.code_owner == owner)
        return;
    security_state.code_owner = owner;
    key_store_save_state();
}

bool media_are_open(void) {
    return is_open;
}

RARE void media_load_buffer(void) {
    if (!damage_status() && !buffer_open())
        damage_report("buffer: hold-up energy ran out, and the loss cannot be recorded", NVME_ACCESS_DENIED);
    if (!damage_status()) {
        print_line("buffer: slots in use %u%s", buffer_slots_in_use(),
                   buffer_has_lost_data() ? "; hold-up energy ran out, and sectors were lost" : "");
        namespaces_sweep();
    }
}

bool media_open(const struct drive_secrets* secrets) {
    if (security_state.must_discard)
        return false;
    if (has_acm() && !acm_status_has(SSD_ACM_MATCHED) && !use_own_code(secrets->code_seed, SSD_ACM_PRESENT))
        return false;
    load_share(secrets->share);
    is_open = true;
    media_load_buffer();
    return true;
}

bool media_open_as_stored(void) {
    struct key_store store;
    key_store_read(&store);
    const bool opened = media_open(&store.secrets);
    explicit_bzero(&store, sizeof store);
    return opened;
}

static void stop_using_share(void) {
    is_open = false;
    buffer_close();
    load_share(zero_page);
}

void media_close(void) {
    stop_using_share();
    if (has_acm())
        acm_command(SSD_ACM_LOCK);
}

void media_change_share(const uint8_t share[SECURITY_KEY_SIZE]) {
    if (is_open)
        load_share(share);
}

/* The seed is stored before the code changes, so after any cut one of the two codes opens the memory. */
bool media_draw_code(void) {
    stop_using_share();
    struct key_store store;
    key_store_read(&store);
    uint8_t seed[SECURITY_CODE_SIZE];
    draw_random(seed, sizeof seed);
    memcpy(store.secrets.code_seed, seed, sizeof seed);
    store.state.code_owner = CODE_OF_EITHER;
    key_store_commit(&store);
    const bool changed = use_own_code(seed, SSD_ACM_CHANGE);
    explicit_bzero(seed, sizeof seed);
    return changed && media_open_as_stored();
}
