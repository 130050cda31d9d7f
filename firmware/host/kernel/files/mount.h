/* The file system as a whole. */
#pragma once

#include "firmware/abi/system.h"

void files_start(void);
/* At first use: recovers the file system, or formats blank memory. If that fails, the next use tries again. */
void files_mount(void);
/* Also erases memory that may be damaged, if nothing but the file system would be lost. */
void files_format(void);
/* Erases all of persistent memory. The next use formats it. */
void files_erase(void);
/* Prints the first fault that it finds, and fails. */
void files_check(struct file_census* census);
