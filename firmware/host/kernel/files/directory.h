/* A directory is a digital search tree of its entries' inodes: at depth n, bit n of a name's hash picks the side. It
 * has no blocks, needs no balancing, and is about log2(entries) deep. */
#pragma once

#include "firmware/host/kernel/files/inode.h"

/* Returns 0 if there is none. */
uint32_t directory_find(uint32_t directory, const char* name);
void directory_visit(uint32_t directory, void (*visit)(uint32_t entry, void*), void* argument);
/* Whether an inode is the directory, or lies anywhere below it. */
bool directory_contains(uint32_t directory, uint32_t number);

/* Within a transaction, which gives the inode that name too. */
void directory_add(uint32_t directory, uint32_t number, const char* name);
void directory_remove(uint32_t number);
