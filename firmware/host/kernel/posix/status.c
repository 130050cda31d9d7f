/* Reading and changing what an inode says of a file: its kind, size, mode and owner. */
#include "firmware/host/kernel/files/names.h"
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/paths.h"

enum { S_IFCHR = 0020000, S_IFDIR = 0040000, S_IFREG = 0100000, DEVICE_MODE = 0666, SECTOR_SIZE = 512 };

struct linux_stat {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, padding, size, block_size, sectors;
    struct linux_timespec accessed, modified, changed;
    uint64_t unused;
};

static struct linux_stat status_of_device(const struct device* device) {
    return (struct linux_stat){
        .inode = (uintptr_t)device, .mode = S_IFCHR | DEVICE_MODE, .links = 1, .block_size = PAGE_SIZE};
}

static struct linux_stat status_of_inode(uint32_t number) {
    const struct inode* inode = inode_at(number);
    return (struct linux_stat){.device = 1,
                               .inode = number,
                               .mode = (inode->kind == INODE_DIRECTORY ? S_IFDIR : S_IFREG) | inode->mode,
                               .links = inode->parent != 0,
                               .user = inode->user,
                               .group = inode->group,
                               .size = inode->size,
                               .block_size = PAGE_SIZE,
                               .sectors = pages_in(inode->size) * (PAGE_SIZE / SECTOR_SIZE)};
}

static int64_t answer(struct process* process, uintptr_t to, struct linux_stat status) {
    copy_to_user(&process->space, to, &status, sizeof status);
    return 0;
}

int64_t posix_fstat(struct process* process, const uint64_t* a) {
    struct object* object = descriptor_get(&process->descriptors, a[0], 0)->object;
    const struct device* device = device_of(object);
    return answer(process, a[1], device ? status_of_device(device) : status_of_inode(inode_of(object)));
}

int64_t posix_newfstatat(struct process* process, const uint64_t* a) {
    if (a[3] & LINUX_AT_EMPTY_PATH && !*space_reach(&process->space, a[1], PAGE_READ))
        return posix_fstat(process, (const uint64_t[]){a[0], a[2]});
    char path[SYSTEM_TEXT_SIZE];
    const struct device* device = path_or_device(process, a[0], a[1], path);
    return answer(process, a[2],
                  device ? status_of_device(device) : status_of_inode(name_find(&process->credentials, path)));
}

/* R_OK, W_OK and X_OK are the bits of a mode. */
int64_t posix_faccessat(struct process* process, const uint64_t* a) {
    require(a[2] <= (MAY_READ | MAY_WRITE | MAY_SEARCH), ERROR_INVALID);
    char path[SYSTEM_TEXT_SIZE];
    if (path_or_device(process, a[0], a[1], path))
        require(!(a[2] & MAY_SEARCH), ERROR_DENIED);
    else
        inode_permit(inode_at(name_find(&process->credentials, path)), &process->credentials, a[2]);
    return 0;
}

/* Nothing is a link. `realpath` asks this of each part of a path. */
int64_t posix_readlinkat(struct process* process, const uint64_t* a) {
    posix_faccessat(process, (const uint64_t[]){a[0], a[1], 0});
    fail(ERROR_INVALID);
}

static void path_of_descriptor(struct process* process, uint64_t descriptor, char path[SYSTEM_TEXT_SIZE]) {
    path_of_inode(inode_of(descriptor_get(&process->descriptors, descriptor, 0)->object), path);
}

int64_t posix_fchmodat(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_from_user(process, a[0], a[1], path);
    name_chmod(&process->credentials, path, a[2] & MODE_BITS);
    return 0;
}

int64_t posix_fchmod(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_of_descriptor(process, a[0], path);
    name_chmod(&process->credentials, path, a[1] & MODE_BITS);
    return 0;
}

/* A user or a group of -1 stays as it is. */
static int64_t change_owner(const struct credentials* who, const char* path, uint32_t user, uint32_t group) {
    const struct inode* inode = inode_at(name_find(who, path));
    name_chown(who, path, user == UINT32_MAX ? inode->user : user, group == UINT32_MAX ? inode->group : group);
    return 0;
}

int64_t posix_fchownat(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_from_user(process, a[0], a[1], path);
    return change_owner(&process->credentials, path, a[2], a[3]);
}

int64_t posix_fchown(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_of_descriptor(process, a[0], path);
    return change_owner(&process->credentials, path, a[1], a[2]);
}

int64_t posix_umask(struct process* process, const uint64_t* a) {
    const uint32_t former = process->posix.umask;
    process->posix.umask = a[0] & 0777;
    return former;
}
