/* Brings the system up, and takes it down. */
#include "firmware/debian/init.h"
#include "firmware/linux/commands.h"
#include "firmware/linux/startup.h"

#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <mntent.h>
#include <net/if.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

/* The initramfs has the modules of Debian's kernel, in folders by need, with names that sort into the right order.
 * Another kernel finds no folder of its release, and must have its drivers built in. */
static void load_modules(const char* need) {
    struct utsname kernel;
    uname(&kernel);
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "/modules/%s/%s/*", kernel.release, need);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t index = 0; index < found.gl_pathc; ++index) {
        const int module = (int)must(open(found.gl_pathv[index], O_RDONLY | O_CLOEXEC), found.gl_pathv[index]);
        must(syscall(SYS_finit_module, module, "", 0), found.gl_pathv[index]);
        close(module);
    }
    globfree(&found);
}

static void enter_root(void) {
    await_matches("/dev/vda", 1);
    must(mount("/dev/vda", "/root", "ext4", MS_NOATIME, "noinit_itable,no_prefetch_block_bitmaps"),
         "the root file system");
    must(chdir("/root"), "/root");
    must(mount(".", "/", NULL, MS_MOVE, NULL), "moving the root");
    must(chroot("."), "chroot");
    mount_kernel_file_systems();
}

static void mount_on(const char* folder, const char* source, const char* type) {
    mkdir(folder, 0755);
    must(mount(source, folder, type, 0, NULL), folder);
}

/* The device of the Virtio port of that name, once the driver has been told of it. */
static void link_port(const char* name, const char* link) {
    for (int tries = 0; tries < 500; ++tries, usleep(1000)) {
        glob_t found = {0};
        glob("/sys/class/virtio-ports/*/name", 0, NULL, &found);
        for (size_t index = 0; index < found.gl_pathc; ++index) {
            char own[64] = "", device[64] = "";
            FILE* file = fopen(found.gl_pathv[index], "re");
            if (file && fscanf(file, "%63s", own) == 1 && strcmp(own, name) == 0 &&
                sscanf(found.gl_pathv[index], "/sys/class/virtio-ports/%63[^/]", device) == 1)
                symlink(device, link);
            if (file)
                fclose(file);
        }
        globfree(&found);
        if (access(link, F_OK) == 0)
            return;
    }
    errx(1, "there is no Virtio port named %s", name);
}

static void start_loopback(void) {
    const int any = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    ioctl(any, SIOCSIFFLAGS, &loopback);
    close(any);
}

int start_system(void) {
    mount_kernel_file_systems();
    if (count_matches("/sys/bus/pci/devices/*") > 0)
        load_modules("drive");
    if (count_matches("/sys/bus/platform/devices/*.pmem") > 0)
        load_modules("pmem");
    load_modules("root");
    enter_root();

    mount_on("/dev/pts", "none", "devpts");
    mount_on("/dev/shm", "none", "tmpfs");
    mount_on("/run", "none", "tmpfs");
    mkdir("/run/lock", 01777);
    /* Another machine, such as QEMU's, may share nothing. */
    mount(GUEST_SHARE_TAG, "/share", "virtiofs", 0, NULL);
    symlink("/proc/self/fd", "/dev/fd");
    symlink("/proc/self/fd/0", "/dev/stdin");
    symlink("/proc/self/fd/1", "/dev/stdout");
    symlink("/proc/self/fd/2", "/dev/stderr");
    link_port(GUEST_MARK_PORT, "/dev/coffer-mark");
    link_port(GUEST_COMMAND_PORT, "/dev/coffer-commands");
    chmod("/dev/coffer-mark", 0222);
    sethostname("coffer", strlen("coffer"));
    start_loopback();
    await_drives();

    setenv("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", 1);
    setenv("HOME", "/root", 1);
    setenv("USER", "root", 1);
    setenv("LANG", "C.UTF-8", 1);
    return (int)must(open("/dev/coffer-commands", O_RDWR | O_CLOEXEC), "the command port");
}

/* Processes have five seconds to end by themselves. */
static void end_processes(void) {
    kill(-1, SIGTERM);
    for (int waited = 0, ended = 0; waited < 5000 && (ended = waitpid(-1, NULL, WNOHANG)) >= 0; waited += !ended)
        usleep(ended ? 0 : 1000);
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
}

/* The latest first, as it may lie on an earlier one. The root is left as it is, since it is thrown away. */
static void unmount_rest(FILE* table) {
    const struct mntent* entry = getmntent(table);
    if (!entry)
        return;
    char* folder = strdup(entry->mnt_dir);
    unmount_rest(table);
    if (strcmp(folder, "/") != 0)
        umount(folder);
    free(folder);
}

void stop_system(void) {
    end_processes();
    sync();
    FILE* table = setmntent("/proc/self/mounts", "r");
    if (table)
        unmount_rest(table);
    reboot(RB_POWER_OFF);
    err(1, "switching off");
}
