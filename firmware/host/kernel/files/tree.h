/* Where a file's pages are: a radix tree of block numbers, in which zero is a hole. At height 0 its root is the first
 * page itself. All of these are called outside a transaction. */
#pragma once

#include "firmware/host/kernel/files/inode.h"

enum { TREE_FANOUT = PAGE_SIZE / sizeof(uint32_t), TREE_MOST_HEIGHT = 3 };

/* The slots of `room` pages in a row, or of one index block. */
struct slots {
    uint32_t* first;
    uint32_t room;
    uint32_t height; /* 0 for pages */
    uint64_t page;   /* the first that it stands for */
};

uint32_t tree_find(struct inode* inode, uint64_t page);
/* Moves `*page` on to the next that has a block, and returns it with those that follow it within a group of blocks.
 * The count is 0 if there is none. */
struct run tree_next(struct inode* inode, uint64_t* page);
/* Calls `visit` for each slot that is filled and stands for a page from `first` on, children before their parent,
 * until that returns false. */
void tree_visit(struct inode* inode, uint64_t first, bool (*visit)(const struct slots*, void*), void* argument);

/* Gives blocks to the pages of a range that have none. `claim` makes each run ready, before it is taken. */
void tree_fill(struct inode* inode, uint64_t first, uint64_t end, void (*claim)(void*, uint64_t first_page, struct run),
               void* argument);
/* Frees all from a page on. */
void tree_prune(struct inode* inode, uint64_t first);
