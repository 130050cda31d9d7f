/* Making, removing and changing names. */
#include "firmware/host/kernel/files/names.h"

#include "firmware/host/kernel/posix/paths.h"

enum { AT_REMOVEDIR = 0x200, RENAME_NOREPLACE = 1 };

int64_t posix_mkdirat(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_from_user(process, a[0], a[1], path);
    name_mkdir(&process->credentials, path, a[2] & MODE_BITS & ~process->posix.umask);
    return 0;
}

int64_t posix_unlinkat(struct process* process, const uint64_t* a) {
    require(a[2] == 0 || a[2] == AT_REMOVEDIR, ERROR_INVALID);
    char path[SYSTEM_TEXT_SIZE];
    path_from_user(process, a[0], a[1], path);
    const bool is_directory = inode_at(name_find(&process->credentials, path))->kind == INODE_DIRECTORY;
    require(is_directory == (a[2] == AT_REMOVEDIR), is_directory ? ERROR_IS_DIRECTORY : ERROR_NOT_DIRECTORY);
    name_unlink(&process->credentials, path);
    return 0;
}

int64_t posix_renameat2(struct process* process, const uint64_t* a) {
    require(a[4] <= RENAME_NOREPLACE, ERRNO(ENOSYS));
    char from[SYSTEM_TEXT_SIZE], to[SYSTEM_TEXT_SIZE];
    path_from_user(process, a[0], a[1], from);
    path_from_user(process, a[2], a[3], to);
    if (a[4] == RENAME_NOREPLACE) {
        struct place target;
        name_resolve(&process->credentials, to, &target);
        require(!target.inode, ERROR_EXISTS);
    }
    name_rename(&process->credentials, from, to);
    return 0;
}
