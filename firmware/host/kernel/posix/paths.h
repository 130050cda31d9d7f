/* From a POSIX program's paths, which may be relative and hold "." and "..", to the file system's, which do not. */
#pragma once

#include "firmware/host/kernel/posix/calls.h"
#include "firmware/host/kernel/posix/devices.h"

/* Takes the path at `text` from the descriptor `directory` or, with LINUX_AT_FDCWD, from the working directory.
 * Returns the device that it names; or NULL, having mounted the file system. */
struct device* path_or_device(struct process* process, int64_t directory, uintptr_t text, char path[SYSTEM_TEXT_SIZE]);
/* Likewise, for a call that does not apply to a device. */
void path_from_user(struct process* process, int64_t directory, uintptr_t text, char path[SYSTEM_TEXT_SIZE]);
/* Fails if the inode has lost its name. */
void path_of_inode(uint32_t number, char path[SYSTEM_TEXT_SIZE]);
void path_of_working_directory(const struct process* process, char path[SYSTEM_TEXT_SIZE]);

/* Of an open file or directory. Fails for a device. */
uint32_t inode_of(struct object* object);
