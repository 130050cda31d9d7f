#include "firmware/host/kernel/posix/paths.h"

#include "firmware/host/kernel/files/file.h"
#include "firmware/host/kernel/files/mount.h"
#include "firmware/host/kernel/files/open_directory.h"
#include "firmware/host/kernel/memory/user_copy.h"

#include <string.h>

static void make_root(char* path) {
    memcpy(path, "/", sizeof "/");
}

/* It is built from its end. */
void path_of_inode(uint32_t number, char path[SYSTEM_TEXT_SIZE]) {
    size_t start = SYSTEM_TEXT_SIZE - 1;
    path[start] = '\0';
    for (; number != ROOT_INODE; number = inode_at(number)->parent) {
        require(inode_at(number)->parent != 0, ERROR_NOT_FOUND);
        const char* name = whole(inode_at(number))->name;
        const size_t length = strnlen(name, SYSTEM_NAME_SIZE);
        require(length < start, ERROR_BAD_NAME);
        start -= length + 1;
        path[start] = '/';
        memcpy(path + start + 1, name, length);
    }
    memmove(path, path + start, SYSTEM_TEXT_SIZE - start);
    if (!*path)
        make_root(path);
}

void path_of_working_directory(const struct process* process, char path[SYSTEM_TEXT_SIZE]) {
    path_of_inode(process->posix.directory ? directory_number(process->posix.directory) : ROOT_INODE, path);
}

/* There are no links, so ".." can be resolved in the text. */
static void append(char path[SYSTEM_TEXT_SIZE], const char* relative) {
    size_t end = path[1] ? strlen(path) : 0;
    for (size_t length; *(relative += strspn(relative, "/")); relative += length) {
        length = strcspn(relative, "/");
        if (strncmp(relative, "..", length) != 0) {
            require(end + 1 + length < SYSTEM_TEXT_SIZE, ERROR_BAD_NAME);
            path[end++] = '/';
            memcpy(path + end, relative, length);
            end += length;
        } else if (length == 2) {
            while (end > 0 && path[--end] != '/') {
            }
        }
    }
    path[end] = '\0';
    if (end == 0)
        make_root(path);
}

struct device* path_or_device(struct process* process, int64_t directory, uintptr_t text, char path[SYSTEM_TEXT_SIZE]) {
    char given[SYSTEM_TEXT_SIZE];
    text_from_user(&process->space, given, text);
    require(*given, ERROR_NOT_FOUND);
    if (*given == '/') {
        make_root(path);
    } else if (directory == LINUX_AT_FDCWD) {
        path_of_working_directory(process, path);
    } else {
        const uint32_t number = directory_number(descriptor_get(&process->descriptors, directory, 0)->object);
        require(number, ERROR_NOT_DIRECTORY);
        path_of_inode(number, path);
    }
    append(path, given);
    struct device* device = device_at(path);
    if (!device)
        files_mount();
    return device;
}

void path_from_user(struct process* process, int64_t directory, uintptr_t text, char path[SYSTEM_TEXT_SIZE]) {
    require(!path_or_device(process, directory, text, path), ERRNO(EPERM));
}

uint32_t inode_of(struct object* object) {
    require(!device_of(object), ERROR_INVALID);
    return directory_number(object) ? directory_number(object) : file_of(object)->number;
}
