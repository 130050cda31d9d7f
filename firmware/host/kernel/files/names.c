#include "firmware/host/kernel/files/names.h"

#include "firmware/host/kernel/files/cipher.h"
#include "firmware/host/kernel/files/directory.h"

#include <string.h>

void name_resolve(const struct credentials* who, const char* path, struct place* place) {
    require(*path, ERROR_BAD_NAME);
    place->directory = 0;
    place->inode = ROOT_INODE;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        require(length < SYSTEM_NAME_SIZE && strncmp(path, "..", length) != 0, ERROR_BAD_NAME);
        require(place->inode, ERROR_NOT_FOUND);
        require(inode_at(place->inode)->kind == INODE_DIRECTORY, ERROR_NOT_DIRECTORY);
        inode_permit(inode_at(place->inode), who, MAY_SEARCH);
        memcpy(place->name, path, length);
        place->name[length] = '\0';
        place->directory = place->inode;
        place->inode = directory_find(place->directory, place->name);
    }
}

uint32_t name_find(const struct credentials* who, const char* path) {
    struct place place;
    name_resolve(who, path, &place);
    require(place.inode, ERROR_NOT_FOUND);
    return place.inode;
}

void name_create(const struct credentials* who, struct place* place, enum inode_kind kind, uint32_t mode) {
    require(!place->inode, ERROR_EXISTS);
    inode_permit(inode_at(place->directory), who, MAY_WRITE);
    place->inode = inode_create(kind, place->name, mode, who);
    directory_add(place->directory, place->inode, place->name);
    journal_commit();
}

void name_mkdir(const struct credentials* who, const char* path, uint32_t mode) {
    struct place place;
    name_resolve(who, path, &place);
    name_create(who, &place, INODE_DIRECTORY, mode);
}

static void permit_change(const struct credentials* who, const struct place* place) {
    require(place->directory, ERROR_INVALID);
    const struct inode* directory = inode_at(place->directory);
    inode_permit(directory, who, MAY_WRITE);
    if (place->inode && directory->mode & MODE_STICKY && who->user != directory->user)
        inode_require_owner(inode_at(place->inode), who);
}

/* Opens a transaction. */
static void drop_entry(uint32_t number) {
    const struct inode* inode = inode_at(number);
    require(inode->kind == INODE_FILE || !inode->root, ERROR_NOT_EMPTY);
    if (inode->kind == INODE_FILE)
        file_cipher->require_ready();
    directory_remove(number);
    inode_make_orphan(number);
}

static void commit_and_reap(uint32_t dropped) {
    journal_commit();
    if (dropped && !inode_holder(dropped))
        inode_discard(dropped);
}

void name_unlink(const struct credentials* who, const char* path) {
    struct place place;
    name_resolve(who, path, &place);
    require(place.inode, ERROR_NOT_FOUND);
    permit_change(who, &place);
    drop_entry(place.inode);
    commit_and_reap(place.inode);
}

void name_rename(const struct credentials* who, const char* from, const char* to) {
    struct place source, target;
    name_resolve(who, from, &source);
    require(source.inode, ERROR_NOT_FOUND);
    name_resolve(who, to, &target);
    permit_change(who, &source);
    permit_change(who, &target);
    if (source.inode == target.inode)
        return;
    require(!directory_contains(source.inode, target.directory), ERROR_INVALID);
    if (target.inode) {
        const enum inode_kind kind = inode_at(target.inode)->kind;
        require(kind == inode_at(source.inode)->kind, kind == INODE_FILE ? ERROR_NOT_DIRECTORY : ERROR_IS_DIRECTORY);
        drop_entry(target.inode);
    }
    directory_remove(source.inode);
    directory_add(target.directory, source.inode, target.name);
    commit_and_reap(target.inode);
}

void name_chmod(const struct credentials* who, const char* path, uint64_t mode) {
    struct inode* inode = inode_at(name_find(who, path));
    require(mode <= MODE_BITS, ERROR_INVALID);
    inode_require_owner(inode, who);
    EDIT(inode)->mode = mode;
    journal_commit();
}

void name_chown(const struct credentials* who, const char* path, uint32_t user, uint32_t group) {
    struct inode* inode = inode_at(name_find(who, path));
    inode_require_owner(inode, who);
    require(who->user == ADMINISTRATOR || (user == inode->user && (group == inode->group || group == who->group)),
            ERROR_DENIED);
    EDIT(inode)->user = user;
    EDIT(inode)->group = group;
    journal_commit();
}
