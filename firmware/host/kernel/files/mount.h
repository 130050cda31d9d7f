/* The file system as a whole. */
#pragma once

#include "firmware/abi/system.h"

void files_start(void);
/* At first use: recovers the file system, or formats blank memory. If that fails, the next use tries again. */
void files_mount(void);
void files_format(void);
/* Prints the first fault that it finds, and fails. */
void files_check(struct file_census* census);
