#include "firmware/host/kernel/pmo/session.h"

#include "firmware/host/kernel/core/hart.h"
#include "firmware/host/kernel/memory/bytes.h"
#include "firmware/host/kernel/pmo/pages.h"
#include "firmware/host/kernel/pmo/tags.h"
#include "firmware/runtime/persist.h"

#define EACH_RESERVED(pmo, page, word)                                                                                 \
    for (uint64_t page = 0, word; ((word) = sparse_next(&(pmo)->pages, &(page))); ++(page)) /* NOLINT */

void session_reserve(struct pmo* pmo, uint64_t page) {
    uint64_t* word = sparse_slot(&pmo->pages, page);
    if (!*word)
        *word = PAGE_IS_RESERVED | (pmo_design.maps_ram ? (uintptr_t)frame_take_as_is() : 0);
}

void session_load(struct pmo* pmo, uint64_t page) {
    uint64_t* word = sparse_slot(&pmo->pages, page);
    *word |= (uintptr_t)page_load(pmo, page, plaintext_in(*word)) | PAGE_IS_LOADED;
}

struct one_page {
    struct pmo* pmo;
    uint64_t page;
};

static void load_one(void* one) {
    session_load(((struct one_page*)one)->pmo, ((struct one_page*)one)->page);
}

static void seal_one(void* one) {
    page_seal(((struct one_page*)one)->pmo, ((struct one_page*)one)->page);
}

static int first_of(int earlier, int later) {
    return earlier ? earlier : later;
}

/* The crash handler for a cut, which has had to wait for the key. A page that is damaged must not keep the others in
 * plaintext. The untagged pages get their tags only at detach, so that another cut cannot lose the report of them. */
static void handle_cut(struct pmo* pmo) {
    for (uint64_t page = 0; page < pmo->layout.pages; ++page) {
        pmo->unverified += pmo_design.integrity == PMO_TAGS_AT_DETACH && page_is_untagged(pmo, page);
        if (pmo_design.exposes_plaintext && attempt(seal_one, &(struct one_page){pmo, page}) != 0)
            pmo->is_unsettled = true;
    }
    pmo_count(PMO_UNVERIFIED, pmo->unverified);
}

/* A page of the whole object that fails is left for the access that touches it. */
void session_begin(struct pmo* pmo) {
    log_recover(pmo);
    tags_open(pmo);
    pmo->has_begun = true;
    if (pmo->header->is_in_use)
        handle_cut(pmo);
    else if (pmo_design.exposes_plaintext || (pmo->is_writable && pmo_design.integrity == PMO_TAGS_AT_DETACH))
        pmo_set(&pmo->header->is_in_use, true);
    for (uint64_t page = 0; pmo_design.encryption == PMO_WHOLE_OBJECT && page < pmo->layout.pages; ++page)
        attempt(load_one, &(struct one_page){pmo, page});
}

/* The checksum of a whole object takes all of it at each psync. Here the pages that have not changed are checked. */
static void log_changes(void* object) {
    struct pmo* pmo = object;
    const bool sums_all = pmo_design.encryption == PMO_WHOLE_OBJECT && pmo_design.integrity == PMO_TAGS_AT_PSYNC;
    EACH_RESERVED(pmo, page, word) {
        show_progress();
        if (word & PAGE_IS_CHANGED)
            page_log_change(pmo, page, plaintext_in(word));
        else if (sums_all && word & PAGE_IS_LOADED)
            page_verify_primary(pmo, page);
    }
}

void session_psync(struct pmo* pmo) {
    tags_transact(pmo, log_changes);
    pmo->has_changes = false;
    EACH_RESERVED(pmo, page, word) {
        if (word & PAGE_IS_CHANGED)
            *sparse_slot(&pmo->pages, page) ^= PAGE_IS_CHANGED;
    }
}

static void tag_one(void* one) {
    struct pmo* pmo = ((struct one_page*)one)->pmo;
    const uint64_t page = ((struct one_page*)one)->page, word = sparse_get(&pmo->pages, page);
    if (page_is_untagged(pmo, page))
        page_log_late_tag(pmo, page,
                          (word & (PAGE_IS_LOADED | PAGE_IS_CHANGED)) == PAGE_IS_LOADED ? plaintext_in(word) : NULL);
}

/* One that is damaged stays as it is, and is reported again. After a cut, any page may lack its tag. */
static void log_late_tags(void* object) {
    struct pmo* pmo = object;
    for (uint64_t page = 0; pmo->unverified > 0 ? page < pmo->layout.pages : sparse_next(&pmo->pages, &page) != 0;
         ++page)
        pmo->is_unsettled |= attempt(tag_one, &(struct one_page){pmo, page}) != 0;
}

static void commit_late_tags(void* object) {
    struct pmo* pmo = object;
    pass_on(pmo->error);
    if (pmo_design.integrity == PMO_TAGS_AT_DETACH)
        tags_transact(pmo, log_late_tags);
}

/* While a log is still to be carried out, the shadows are part of it. No line that is discarded may stay dirty in a
 * cache, as its block may come to bear a file's stamp. */
void session_end(struct pmo* pmo) {
    int error = attempt(commit_late_tags, pmo);
    EACH_RESERVED(pmo, page, word) {
        show_progress();
        if (pmo_design.maps_ram)
            wipe(plaintext_in(word), PAGE_SIZE);
        else if (!pmo_design.exposes_plaintext && word & PAGE_IS_LOADED && volume.has_engine)
            cache_clean(plaintext_in(word), PAGE_SIZE);
        else if (pmo_design.exposes_plaintext && !pmo->error)
            error = first_of(error, attempt(seal_one, &(struct one_page){pmo, page}));
    }
    pass_on(error);
    if (!pmo->is_unsettled && pmo->header->is_in_use)
        pmo_set(&pmo->header->is_in_use, false);
}

void session_free(struct pmo* pmo) {
    EACH_RESERVED(pmo, page, word) {
        if (pmo_design.maps_ram)
            frame_give(plaintext_in(word));
    }
    sparse_clear(&pmo->pages);
}
