/* What process 1 does first, in our own initramfs and in the Debian guest. */
#pragma once

#include <stddef.h>

/* /dev, /proc and /sys */
void mount_kernel_file_systems(void);
/* Of the paths that match a pattern of the shell's. */
size_t count_matches(const char* pattern);
/* Drivers find their devices in the background. These give up after half a second. */
void await_matches(const char* pattern, size_t count);
void await_drives(void);
