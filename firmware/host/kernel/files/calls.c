#include "firmware/host/kernel/files/calls.h"

#include "firmware/abi/mailbox.h"
#include "firmware/host/kernel/files/contents.h"
#include "firmware/host/kernel/files/directory.h"
#include "firmware/host/kernel/files/file.h"
#include "firmware/host/kernel/files/mount.h"
#include "firmware/host/kernel/files/names.h"
#include "firmware/host/kernel/files/tree.h"
#include "firmware/host/kernel/memory/user_copy.h"

#include <string.h>

static void take_passphrase(struct space* space, uintptr_t text, struct credentials* credentials) {
    char passphrase[SYSTEM_TEXT_SIZE];
    this_hart()->has_secrets = true;
    text_from_user(space, passphrase, text);
    if (inode_has_key(INODE_FILE) || inode_has_key(INODE_PMO))
        key_derive(credentials, passphrase);
}

uint32_t open_file(struct process* process, const char* path, uint64_t flags, uint32_t mode) {
    const uint32_t number = descriptor_find(&process->descriptors, 0);
    descriptor_fill(&process->descriptors, number, &file_open(&process->credentials, path, flags, mode)->object, flags);
    write64(BOARD_MAILBOX + MAILBOX_COUNT, 1 << MAILBOX_EVENT_BITS | MAILBOX_FILE_OPENED);
    return number;
}

static void stat(struct process* process, const char* path, uintptr_t answer) {
    const uint32_t number = name_find(&process->credentials, path);
    const struct inode* inode = inode_at(number);
    const struct file_status status = {
        inode->size, number, inode->handle, inode->user, inode->group, inode->mode, inode->kind == INODE_DIRECTORY};
    copy_to_user(&process->space, answer, &status, sizeof status);
}

static void locate(struct process* process, const char* path, uint64_t page, uintptr_t answer) {
    struct inode* inode = inode_at(name_find(&process->credentials, path));
    require(inode->kind == INODE_FILE, ERROR_IS_DIRECTORY);
    const struct run run = tree_next(inode, &page);
    const struct file_extent extent = {page, run.count, (uint64_t)run.first * PAGE_SIZE};
    copy_to_user(&process->space, answer, &extent, sizeof extent);
}

struct listing {
    struct space* space;
    uintptr_t to;
    uint64_t room, size;
};

static void list_entry(uint32_t entry, void* under_way) {
    struct listing* listing = under_way;
    const char* name = whole(inode_at(entry))->name;
    const size_t size = strnlen(name, SYSTEM_NAME_SIZE) + 1;
    require(size <= SYSTEM_NAME_SIZE, ERROR_DAMAGED);
    if (listing->size + size <= listing->room)
        copy_to_user(listing->space, listing->to + listing->size, name, size);
    listing->size += size;
}

static int64_t list(struct process* process, const char* path, uintptr_t to, uint64_t room) {
    const uint32_t number = name_find(&process->credentials, path);
    require(inode_at(number)->kind == INODE_DIRECTORY, ERROR_NOT_DIRECTORY);
    inode_permit(inode_at(number), &process->credentials, MAY_READ);
    struct listing listing = {&process->space, to, room, 0};
    directory_visit(number, list_entry, &listing);
    return listing.size;
}

static void rename(struct process* process, const char* from, uintptr_t other) {
    char to[SYSTEM_TEXT_SIZE];
    text_from_user(&process->space, to, other);
    name_rename(&process->credentials, from, to);
}

static void rekey(struct process* process, const char* path, uintptr_t passphrase) {
    this_hart()->has_secrets = true;
    struct credentials heir = process->credentials;
    if (passphrase)
        take_passphrase(&process->space, passphrase, &heir);
    file_rekey(&process->credentials, path, &heir);
}

static void check(struct process* process, uintptr_t answer) {
    struct file_census census;
    files_check(&census);
    copy_to_user(&process->space, answer, &census, sizeof census);
}

static int64_t call_on_path(struct process* process, uint64_t number, const uint64_t* a) {
    const struct credentials* who = &process->credentials;
    char path[SYSTEM_TEXT_SIZE];
    text_from_user(&process->space, path, a[0]);
    if (number == CALL_OPEN)
        return open_file(process, path, a[1], a[2]);
    if (number == CALL_LIST)
        return list(process, path, a[1], a[2]);
    if (number == CALL_MKDIR)
        name_mkdir(who, path, a[1]);
    else if (number == CALL_UNLINK)
        name_unlink(who, path);
    else if (number == CALL_RENAME)
        rename(process, path, a[1]);
    else if (number == CALL_CHMOD)
        name_chmod(who, path, a[1]);
    else if (number == CALL_CHOWN)
        name_chown(who, path, a[1], a[2]);
    else if (number == CALL_STAT)
        stat(process, path, a[1]);
    else if (number == CALL_LOCATE)
        locate(process, path, a[1], a[2]);
    else
        rekey(process, path, a[1]);
    return 0;
}

static struct file* file_for(const struct process* process, uint64_t descriptor, uint32_t flags) {
    return file_of(descriptor_get(&process->descriptors, descriptor, flags)->object);
}

int64_t file_call(struct process* process, uint64_t number, const uint64_t* a) {
    require(number < CALL_COUNT, ERROR_INVALID);
    if (number != CALL_FORMAT && number != CALL_ERASE)
        files_mount();
    switch (number) {
    case CALL_PASSPHRASE:
        take_passphrase(&process->space, a[0], &process->credentials);
        return 0;
    case CALL_READ:
        return contents_read(file_for(process, a[0], OPEN_READ), a[1], &process->space, a[2], a[3]);
    case CALL_WRITE:
        contents_write(file_for(process, a[0], OPEN_WRITE), a[1], &process->space, a[2], a[3]);
        return a[3];
    case CALL_CHECK_WRITE:
        contents_check_write(file_for(process, a[0], OPEN_WRITE), a[1], a[2]);
        return 0;
    case CALL_COPY:
        contents_copy(&process->credentials, file_for(process, a[0], OPEN_READ), file_for(process, a[1], OPEN_WRITE));
        return 0;
    case CALL_FSYNC:
        contents_sync(file_for(process, a[0], 0));
        return 0;
    case CALL_TRUNCATE:
        contents_resize(file_for(process, a[0], OPEN_WRITE), a[1]);
        return 0;
    case CALL_ALLOCATE:
        contents_allocate(file_for(process, a[0], OPEN_WRITE), a[1]);
        return 0;
    case CALL_SIZE:
        return file_for(process, a[0], 0)->inode->size;
    case CALL_IS_DIRECT:
        file_for(process, a[0], 0);
        return file_cipher->is_direct;
    case CALL_CHECK:
        require(process->credentials.user == ADMINISTRATOR, ERROR_DENIED);
        check(process, a[0]);
        return 0;
    case CALL_FORMAT:
        require(process->credentials.user == ADMINISTRATOR, ERROR_DENIED);
        files_format();
        return 0;
    case CALL_ERASE:
        require(process->credentials.user == ADMINISTRATOR, ERROR_DENIED);
        files_erase();
        return 0;
    default:
        return call_on_path(process, number, a);
    }
}
