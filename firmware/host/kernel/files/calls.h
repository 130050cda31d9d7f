/* The system calls of the file system. */
#pragma once

#include "firmware/host/kernel/core/process.h"

int64_t file_call(struct process* process, uint64_t number, const uint64_t* arguments);

/* As `file_open`, and returns a new descriptor for it. */
uint32_t open_file(struct process* process, const char* path, uint64_t flags, uint32_t mode);
