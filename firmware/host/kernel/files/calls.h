/* The system calls of the file system. */
#pragma once

#include "firmware/host/kernel/core/process.h"

int64_t file_call(struct process* process, uint64_t number, const uint64_t* arguments);
