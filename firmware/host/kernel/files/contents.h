/* The bytes of an open file. What these change is durable when they return, and a file's size grows only after the
 * data are. One that fails has overwritten nothing. */
#pragma once

#include "firmware/host/kernel/files/cipher.h"
#include "firmware/host/kernel/memory/space.h"

/* Returns how many bytes there were. */
uint64_t contents_read(struct file* file, uint64_t offset, struct space* space, uintptr_t to, uint64_t size);
void contents_write(struct file* file, uint64_t offset, struct space* space, uintptr_t from, uint64_t size);
/* Fails if writes that cover the range would, and changes nothing. */
void contents_check_write(struct file* file, uint64_t offset, uint64_t size);
/* Replaces all of the target in one step. The copy is made beside it first, so there must be room for both. */
void contents_copy(const struct credentials* who, struct file* source, struct file* target);
void contents_resize(struct file* file, uint64_t size);
/* Fills the holes below `size`, and grows the file to that. */
void contents_allocate(struct file* file, uint64_t size);
/* Of what was stored through mappings. */
void contents_sync(struct file* file);

/* As an object's `page`. A hole gets a block. */
uint8_t* contents_page(struct file* file, uint64_t index);
