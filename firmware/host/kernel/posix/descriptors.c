/* Opening, duplicating and closing descriptors. */
#include "firmware/host/kernel/files/calls.h"
#include "firmware/host/kernel/files/names.h"
#include "firmware/host/kernel/files/open_directory.h"
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/paths.h"

enum { O_CREAT = 0100, O_EXCL = 0200, O_TRUNC = 01000, O_DIRECTORY = 0200000, O_PATH = 010000000 };
enum { O_TMPFILE = 020000000 };
enum { F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC = 1030 };

static uint32_t open_object(struct process* process, struct object* object, uint32_t access) {
    const uint32_t number = descriptor_find(&process->descriptors, 0);
    descriptor_fill(&process->descriptors, number, object, access);
    return number;
}

static uint32_t open_path(struct process* process, const char* path, uint32_t flags, uint32_t access, uint32_t mode) {
    struct place place;
    name_resolve(&process->credentials, path, &place);
    require(!place.inode || !(flags & O_CREAT && flags & O_EXCL), ERROR_EXISTS);
    if (place.inode && inode_at(place.inode)->kind == INODE_DIRECTORY) {
        require(access == OPEN_READ && !(flags & O_CREAT), ERROR_IS_DIRECTORY);
        inode_permit(inode_at(place.inode), &process->credentials, MAY_READ);
        return open_object(process, directory_hold(place.inode), access);
    }
    require(!(flags & O_DIRECTORY), place.inode ? ERROR_NOT_DIRECTORY : ERROR_NOT_FOUND);
    access |= (flags & O_CREAT ? OPEN_CREATE : 0) | (flags & O_TRUNC && access & OPEN_WRITE ? OPEN_TRUNCATE : 0);
    return open_file(process, path, access, mode & MODE_BITS & ~process->posix.umask);
}

/* Every write is durable when it returns and none blocks, so O_SYNC, O_DIRECT and O_NONBLOCK ask for nothing more. */
int64_t posix_openat(struct process* process, const uint64_t* a) {
    const uint32_t flags = a[2], access = (flags & LINUX_O_ACCMODE) + 1;
    require(access <= (OPEN_READ | OPEN_WRITE), ERROR_INVALID);
    require(!(flags & (O_PATH | O_TMPFILE)), ERRNO(EOPNOTSUPP));
    char path[SYSTEM_TEXT_SIZE];
    struct device* device = path_or_device(process, a[0], a[1], path);
    require(!device || !(flags & O_DIRECTORY), ERROR_NOT_DIRECTORY);
    const uint32_t number =
        device ? open_object(process, &device->object, access) : open_path(process, path, flags, access, a[3]);
    descriptor_get(&process->descriptors, number, 0)->appends = flags & LINUX_O_APPEND;
    return number;
}

int64_t posix_close(struct process* process, const uint64_t* a) {
    pass_on(descriptor_close(&process->descriptors, a[0]));
    return 0;
}

static uint32_t duplicate(struct descriptors* descriptors, struct description* description, uint32_t lowest) {
    const uint32_t number = descriptor_find(descriptors, lowest);
    descriptor_share(descriptors, number, description);
    return number;
}

int64_t posix_dup(struct process* process, const uint64_t* a) {
    return duplicate(&process->descriptors, descriptor_get(&process->descriptors, a[0], 0), 0);
}

/* An error in closing the target is lost, as in Linux. */
int64_t posix_dup3(struct process* process, const uint64_t* a) {
    struct description* description = descriptor_get(&process->descriptors, a[0], 0);
    require(a[1] < SYSTEM_MOST_OPEN, ERROR_BAD_DESCRIPTOR);
    require(a[0] != a[1], ERROR_INVALID);
    if (descriptor_is_open(&process->descriptors, a[1]))
        descriptor_close(&process->descriptors, a[1]);
    return duplicate(&process->descriptors, description, a[1]);
}

int64_t posix_fcntl(struct process* process, const uint64_t* a) {
    struct description* description = descriptor_get(&process->descriptors, a[0], 0);
    switch (a[1]) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        require((uint32_t)a[2] < SYSTEM_MOST_OPEN, ERROR_INVALID);
        return duplicate(&process->descriptors, description, a[2]);
    case F_GETFD:
    case F_SETFD: /* Its one flag is for exec, which there is not. */
        return 0;
    case F_GETFL:
        return (description->flags - 1) | (description->appends ? LINUX_O_APPEND : 0);
    case F_SETFL:
        description->appends = a[2] & LINUX_O_APPEND;
        return 0;
    default:
        fail(ERRNO(ENOSYS));
    }
}

/* The console is a terminal, so that the C library flushes each line. It has none of a terminal's modes. */
int64_t posix_ioctl(struct process* process, const uint64_t* a) {
    enum { TCGETS = 0x5401, TERMIOS_SIZE = 36 };
    const struct object* object = descriptor_get(&process->descriptors, a[0], 0)->object;
    require(object == &console.object && (uint32_t)a[1] == TCGETS, ERRNO(ENOTTY));
    copy_to_user(&process->space, a[2], (const uint8_t[TERMIOS_SIZE]){0}, TERMIOS_SIZE);
    return 0;
}
