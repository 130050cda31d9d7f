/* The bytes of an open file. What these change is durable when they return, and a file's size grows only after the
 * data are. */
#pragma once

#include "firmware/host/kernel/files/cipher.h"
#include "firmware/host/kernel/memory/space.h"

/* Returns how many bytes there were. */
uint64_t contents_read(struct file* file, uint64_t offset, struct space* space, uintptr_t to, uint64_t size);
void contents_write(struct file* file, uint64_t offset, struct space* space, uintptr_t from, uint64_t size);
void contents_resize(struct file* file, uint64_t size);
/* Fills the holes below `size`, and grows the file to that. */
void contents_allocate(struct file* file, uint64_t size);
/* Of what was stored through mappings. */
void contents_sync(struct file* file);

/* As an object's `page`. A hole gets a block. */
uint8_t* contents_page(struct file* file, uint64_t index);
