#include "firmware/host/kernel/core/fpu.h"

#include "firmware/host/kernel/memory/frames.h"
#include "firmware/runtime/cpu.h"

CSR_READER(sstatus)

/* The FS field of sstatus. */
enum { FS_INITIAL = 1 << 13, FS_CLEAN = 2 << 13, FS_DIRTY = 3 << 13 };

static struct pool state_pool = {.size = sizeof(struct fpu_state)};

/* In fpu_registers.S. */
void fpu_load_registers(const struct fpu_state* state);
void fpu_store_registers(struct fpu_state* state);

static void mark_clean(void) {
    csr_clear(sstatus, FS_INITIAL);
}

static void save(struct fpu_state* state) {
    if ((read_sstatus() & FS_DIRTY) != FS_DIRTY)
        return;
    fpu_store_registers(state);
    mark_clean();
}

struct fpu_state* fpu_create(void) {
    return pool_take(&state_pool);
}

struct fpu_state* fpu_copy(struct fpu_state* own) {
    struct fpu_state* copy = fpu_create();
    save(own);
    *copy = *own;
    return copy;
}

void fpu_destroy(struct fpu_state* state) {
    pool_give(&state_pool, state);
}

void fpu_enter(const struct fpu_state* state) {
    csr_set(sstatus, FS_CLEAN);
    fpu_load_registers(state);
    mark_clean();
}

void fpu_leave(struct fpu_state* state) {
    save(state);
    fpu_turn_off();
}

void fpu_turn_off(void) {
    csr_clear(sstatus, FS_DIRTY);
}
