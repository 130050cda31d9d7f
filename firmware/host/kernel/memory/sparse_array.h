/* An array of words in RAM, most of them zero: a radix tree that is only as high as its largest index needs. All zeros
 * is an empty one. */
#pragma once

#include <stdint.h>

struct sparse_array {
    uint64_t root; /* at height 0, the word at index 0 itself */
    uint32_t height;
};

uint64_t sparse_get(const struct sparse_array* array, uint64_t index);
/* Makes room for it, if need be. The address holds until the array is next used with a larger index. */
uint64_t* sparse_slot(struct sparse_array* array, uint64_t index);
/* Returns the first word that is not zero from `*index` on, and moves the index there; or 0. */
uint64_t sparse_next(const struct sparse_array* array, uint64_t* index);
void sparse_clear(struct sparse_array* array);
