/* The objects that there are. Their names are in a directory that no path leads to. */
#pragma once

#include "firmware/host/kernel/pmo/pmo.h"

/* The inode, which must exist. */
uint32_t pmo_find(const char* name);
/* It reads as zeros, and has an address that no other object has. */
void pmo_create(const struct credentials* who, const char* name, uint64_t size, uint32_t mode);
void pmo_destroy(const struct credentials* who, const char* name);
struct pmo_places pmo_locate(const char* name, uint64_t page);

/* When the volume is mounted, before its orphans are reaped: does for each object what can be done without its key. */
void pmo_recover_all(void* nothing);
