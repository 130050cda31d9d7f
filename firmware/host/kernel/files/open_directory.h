/* Directories that a process holds, by a descriptor or as its working directory. One that is removed meanwhile stays,
 * empty and without a name, until it is let go. */
#pragma once

#include "firmware/host/kernel/files/inode.h"

/* It stays held until the end of the current attempt, or for as long as further references are taken. */
struct object* directory_hold(uint32_t number);
/* The inode, or 0 if the object is of another kind. */
uint32_t directory_number(const struct object* object);
