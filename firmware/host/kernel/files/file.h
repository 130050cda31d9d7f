/* Open files, and their keys: installed at the first open, and gone when the last descriptor and mapping are. */
#pragma once

#include "firmware/host/kernel/files/cipher.h"

/* It stays open until the end of the current attempt, or for as long as further references are taken. Every opener
 * must know the passphrase. */
struct file* file_open(const struct credentials* who, const char* path, uint64_t flags, uint32_t mode);
/* Fails if the object is of another kind. */
struct file* file_of(struct object* object);

/* Gives a file that is not open a new key and handle, wrapped for `heir`. */
void file_rekey(const struct credentials* who, const char* path, const struct credentials* heir);
