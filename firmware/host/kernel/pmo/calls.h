/* The system calls on persistent memory objects. */
#pragma once

#include "firmware/host/kernel/core/process.h"

void pmo_call(struct process* process, uint64_t number, const uint64_t* a);
