#include "firmware/linux/startup.h"

#include "firmware/linux/commands.h"

#include <glob.h>
#include <sys/mount.h>
#include <unistd.h>

void mount_kernel_file_systems(void) {
    must(mount("none", "/dev", "devtmpfs", 0, NULL), "/dev");
    must(mount("none", "/proc", "proc", 0, NULL), "/proc");
    must(mount("none", "/sys", "sysfs", 0, NULL), "/sys");
}

size_t count_matches(const char* pattern) {
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

void await_matches(const char* pattern, size_t count) {
    for (int tries = 0; tries < 500 && count_matches(pattern) < count; ++tries)
        usleep(1000);
}

void await_drives(void) {
    await_matches("/dev/nvme?n1", count_matches("/sys/class/nvme/nvme*"));
    await_matches("/dev/pmem0", count_matches("/sys/bus/nd/devices/region0"));
}
