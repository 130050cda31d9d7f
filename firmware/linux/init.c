/* Process 1: mounts the kernel's own file systems, waits for the drives, and becomes a shell on the console. */
#include "firmware/linux/commands.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <unistd.h>

static size_t count_matches(const char* pattern) {
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* The driver looks for namespaces in the background. A drive that has none is given up on after half a second. */
static void await_drives(void) {
    const size_t drives = count_matches("/sys/class/nvme/nvme*");
    for (int tries = 0; tries < 500 && count_matches("/dev/nvme?n1") < drives; ++tries)
        usleep(1000);
}

int main(void) {
    enum { SET_CONSOLE_LEVEL = 8, ONLY_EMERGENCIES = 1 };
    puts("init: started");
    must(mount("none", "/dev", "devtmpfs", 0, NULL), "/dev");
    must(mount("none", "/proc", "proc", 0, NULL), "/proc");
    must(mount("none", "/sys", "sysfs", 0, NULL), "/sys");
    await_drives();

    /* So that Ctrl-C reaches a command, and the kernel's messages do not break into what it prints. */
    setsid();
    ioctl(STDIN_FILENO, TIOCSCTTY, 1);
    klogctl(SET_CONSOLE_LEVEL, NULL, ONLY_EMERGENCIES);
    setenv("PATH", "/bin", 1);
    puts("init: `help` lists the commands");
    shell();
}
