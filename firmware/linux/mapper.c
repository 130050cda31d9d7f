/* What `dmsetup create` does for a table of one line. The kernel's command line cannot make an integrity target. */
#include "firmware/linux/commands.h"

#include <err.h>
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct message {
    struct dm_ioctl head;
    struct dm_target_spec target;
    char parameters[PAGE];
};

/* The kernel answers in the same place, so each request starts from a copy. */
static bool ask(int control, unsigned long request, struct message message, dev_t* device) {
    const bool done = ioctl(control, request, &message) == 0;
    *device = message.head.dev;
    return done;
}

void command_map(char** words) {
    struct message plain = {.head = {.version = {DM_VERSION_MAJOR},
                                     .data_size = sizeof plain,
                                     .data_start = offsetof(struct message, target)}};
    snprintf(plain.head.name, sizeof plain.head.name, "%s", words[0]);
    struct message table = plain;
    table.head.target_count = 1;
    table.target.length = number(words[1]);
    snprintf(table.target.target_type, sizeof table.target.target_type, "%s", words[2]);
    snprintf(table.parameters, sizeof table.parameters, "%s", words[3]);

    const int control = must(open("/dev/mapper/control", O_RDWR), "/dev/mapper/control");
    dev_t device = 0;
    if (!ask(control, DM_DEV_CREATE, plain, &device))
        err(1, "%s", words[0]);
    if (!ask(control, DM_TABLE_LOAD, table, &device) || !ask(control, DM_DEV_SUSPEND, plain, &device)) {
        warn("the kernel refuses the table, and dmesg says why");
        ask(control, DM_DEV_REMOVE, plain, &device);
        _exit(1);
    }
    char path[sizeof plain.head.name + 16];
    snprintf(path, sizeof path, "/dev/mapper/%s", plain.head.name);
    must(mknod(path, S_IFBLK | 0600, device), path);
}
