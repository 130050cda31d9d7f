#include "firmware/ssd/ftl/batch.h"

RARE static struct batch* allocate_batch(void) {
    const size_t size = config.pages_per_word_line;
    struct batch* batch = dram_reserve(sizeof *batch);
    batch->pages = dram_reserve(size * sizeof *batch->pages);
    batch->list = dram_reserve(sizeof *batch->list + size * sizeof *batch->list->jobs);
    batch->staging = dram_reserve(size * sizeof *batch->staging);
    return batch;
}

struct batch* batch_take(void) {
    struct core* core = this_core();
    struct batch* batch = core->batches ? core->batches : allocate_batch();
    core->batches = batch->next_unused;
    batch->count = 0;
    return batch;
}

void batch_give_back(struct batch* batch) {
    struct core* core = this_core();
    batch->next_unused = core->batches;
    core->batches = batch;
}
