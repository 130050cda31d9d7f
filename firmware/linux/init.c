/* Process 1: mounts the kernel's own file systems, waits for the drives, and becomes a shell on the console. */
#include "firmware/linux/commands.h"
#include "firmware/linux/startup.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/klog.h>
#include <unistd.h>

int main(void) {
    enum { SET_CONSOLE_LEVEL = 8, ONLY_EMERGENCIES = 1 };
    puts("init: started");
    mount_kernel_file_systems();
    await_drives();

    /* So that Ctrl-C reaches a command, and the kernel's messages do not break into what it prints. */
    setsid();
    ioctl(STDIN_FILENO, TIOCSCTTY, 1);
    klogctl(SET_CONSOLE_LEVEL, NULL, ONLY_EMERGENCIES);
    setenv("PATH", "/bin", 1);
    puts("init: `help` lists the commands");
    shell();
}
