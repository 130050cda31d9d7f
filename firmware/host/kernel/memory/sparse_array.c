#include "firmware/host/kernel/memory/sparse_array.h"

#include "firmware/host/kernel/memory/frames.h"

enum { BITS = 9, FANOUT = 1 << BITS };

static uint64_t digit(uint64_t index, uint32_t height) {
    return (index >> BITS * (height - 1)) % FANOUT;
}

/* If it finds none, `*height` is that of the subtree which is missing. */
static uint64_t descend(const struct sparse_array* array, uint64_t index, uint32_t* height) {
    uint64_t word = array->root;
    for (*height = array->height; word && *height > 0; --*height)
        word = ((const uint64_t*)word)[digit(index, *height)];
    return word;
}

uint64_t sparse_get(const struct sparse_array* array, uint64_t index) {
    uint32_t height;
    return index >> BITS * array->height ? 0 : descend(array, index, &height);
}

uint64_t* sparse_slot(struct sparse_array* array, uint64_t index) {
    for (; index >> BITS * array->height; ++array->height) {
        if (array->root) {
            uint64_t* node = frame_take();
            node[0] = array->root;
            array->root = (uintptr_t)node;
        }
    }
    uint64_t* slot = &array->root;
    for (uint32_t height = array->height; height > 0; --height) {
        if (!*slot)
            *slot = (uintptr_t)frame_take();
        slot = (uint64_t*)*slot + digit(index, height);
    }
    return slot;
}

uint64_t sparse_next(const struct sparse_array* array, uint64_t* index) {
    for (uint32_t height; !(*index >> BITS * array->height); *index = (*index | ((1UL << BITS * height) - 1)) + 1) {
        const uint64_t word = descend(array, *index, &height);
        if (word)
            return word;
    }
    return 0;
}

static void give_back(uint64_t node, uint32_t height) {
    if (!node || height == 0)
        return;
    for (uint32_t at = 0; height > 1 && at < FANOUT; ++at)
        give_back(((const uint64_t*)node)[at], height - 1);
    frame_give((void*)node);
}

void sparse_clear(struct sparse_array* array) {
    give_back(array->root, array->height);
    *array = (struct sparse_array){0};
}
