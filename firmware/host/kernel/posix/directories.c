/* Reading directories, and the working directory. */
#include "firmware/host/kernel/files/directory.h"
#include "firmware/host/kernel/files/names.h"
#include "firmware/host/kernel/files/open_directory.h"
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/paths.h"

#include <string.h>

enum { DT_DIR = 4, DT_REG = 8 };

/* An entry's position is the number of its inode, which no change to the directory moves. The two below the first
 * that an entry can have are for "." and "..". */
enum { POSITION_OF_SELF, POSITION_OF_PARENT };
_Static_assert((int)POSITION_OF_PARENT == (int)ROOT_INODE, "the root is in no directory");

struct linux_dirent {
    uint64_t inode, next_position;
    uint16_t size;
    uint8_t type;
    char name[SYSTEM_NAME_SIZE];
};

/* Inodes by position, for the length of one call. */
static struct sparse_array entries;

static void forget_entries(void* nothing) {
    (void)nothing;
    sparse_clear(&entries);
}

static void note_entry(uint32_t number, void* first_position) {
    show_progress();
    if (number >= *(uint64_t*)first_position)
        *sparse_slot(&entries, number) = number;
}

static struct linux_dirent describe(uint64_t position, uint32_t number) {
    struct inode* inode = inode_at(number);
    const char* name = position == POSITION_OF_SELF ? "." : position == POSITION_OF_PARENT ? ".." : whole(inode)->name;
    const size_t length = strnlen(name, SYSTEM_NAME_SIZE);
    require(length < SYSTEM_NAME_SIZE, ERROR_DAMAGED);
    struct linux_dirent entry = {.inode = number,
                                 .next_position = position + 1,
                                 .size = (offsetof(struct linux_dirent, name) + length + 8) & -8UL,
                                 .type = inode->kind == INODE_DIRECTORY ? DT_DIR : DT_REG};
    memcpy(entry.name, name, length);
    return entry;
}

int64_t posix_getdents64(struct process* process, const uint64_t* a) {
    struct description* description = descriptor_get(&process->descriptors, a[0], OPEN_READ);
    const uint32_t directory = directory_number(description->object), room = a[2];
    require(directory, ERROR_NOT_DIRECTORY);
    require(inode_at(directory)->parent != 0, ERROR_NOT_FOUND);
    defer(forget_entries, NULL);
    *sparse_slot(&entries, POSITION_OF_SELF) = directory;
    *sparse_slot(&entries, POSITION_OF_PARENT) = inode_at(directory)->parent;
    directory_visit(directory, note_entry, &description->position);

    uint64_t used = 0;
    for (uint64_t position = description->position, number; (number = sparse_next(&entries, &position)); ++position) {
        const struct linux_dirent entry = describe(position, number);
        if (used + entry.size > room) {
            require(used > 0, ERROR_INVALID);
            break;
        }
        copy_to_user(&process->space, a[1] + used, &entry, entry.size);
        used += entry.size;
        description->position = entry.next_position;
    }
    return used;
}

static int64_t enter(struct process* process, uint32_t number) {
    struct object *directory = directory_hold(number), *former = process->posix.directory;
    inode_permit(inode_at(number), &process->credentials, MAY_SEARCH);
    ++directory->references;
    process->posix.directory = directory;
    if (former)
        object_put(former); /* If it was removed and cannot be freed, that is left for the next power-on. */
    return 0;
}

int64_t posix_chdir(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_from_user(process, LINUX_AT_FDCWD, a[0], path);
    return enter(process, name_find(&process->credentials, path));
}

int64_t posix_fchdir(struct process* process, const uint64_t* a) {
    return enter(process, inode_of(descriptor_get(&process->descriptors, a[0], 0)->object));
}

int64_t posix_getcwd(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_of_working_directory(process, path);
    const size_t size = strlen(path) + 1;
    require(size <= a[1], ERRNO(ERANGE));
    copy_to_user(&process->space, a[0], path, size);
    return size;
}
