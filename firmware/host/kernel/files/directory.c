#include "firmware/host/kernel/files/directory.h"

#include "firmware/runtime/hash.h"

#include <string.h>

enum { HASH_BITS = 32 };

static uint32_t hash_of(const char* name) {
    return hash_bytes(HEADER->super.salt[0], name, strlen(name));
}

/* A walk that is longer than there are inodes has met a cycle. */
static void count_step(uint32_t* steps) {
    require(++*steps <= VIEW(STATE)->inodes, ERROR_DAMAGED);
}

/* Follows a hash to the link that leads to the given inode or name, or else to none. */
static uint32_t* follow(uint32_t directory, uint32_t hash, uint32_t number, const char* name) {
    uint32_t* link = &inode_at(directory)->root;
    for (uint32_t depth = 0, next; (next = *VIEW(link)) && next != number; count_step(&depth)) {
        struct inode* entry = inode_at(next);
        if (name && entry->hash == hash && strncmp(whole(entry)->name, name, SYSTEM_NAME_SIZE) == 0)
            break;
        link = &entry->sides[depth < HASH_BITS && hash >> depth & 1];
    }
    return link;
}

uint32_t directory_find(uint32_t directory, const char* name) {
    const uint32_t number = *follow(directory, hash_of(name), 0, name);
    if (number) {
        const struct inode* entry = inode_at(number);
        require(entry->parent == directory && entry->kind != INODE_VACANT && entry->kind <= INODE_PMO &&
                    (entry->kind == INODE_PMO) == (directory == STATE->pmo_directory),
                ERROR_DAMAGED);
    }
    return number;
}

void directory_visit(uint32_t directory, void (*visit)(uint32_t entry, void*), void* argument) {
    uint32_t postponed[HASH_BITS + 1] = {inode_at(directory)->root};
    for (uint32_t count = 1, steps = 0; count > 0;) {
        for (uint32_t number = postponed[--count]; number; number = inode_at(number)->sides[0]) {
            count_step(&steps);
            visit(number, argument);
            require(count <= HASH_BITS, ERROR_DAMAGED);
            if ((postponed[count] = inode_at(number)->sides[1]))
                ++count;
        }
    }
}

bool directory_contains(uint32_t directory, uint32_t number) {
    for (uint32_t steps = 0; number != directory && number != ROOT_INODE; number = inode_at(number)->parent)
        count_step(&steps);
    return number == directory;
}

void directory_add(uint32_t directory, uint32_t number, const char* name) {
    journal_write(whole(inode_at(number))->name, name, strlen(name) + 1);
    struct inode* inode = EDIT(inode_at(number));
    inode->parent = directory;
    inode->hash = hash_of(name);
    inode->sides[0] = inode->sides[1] = 0;
    *EDIT(follow(directory, inode->hash, 0, NULL)) = number;
}

/* Any leaf below it can take its place, as its hash begins with the same bits. */
void directory_remove(uint32_t number) {
    struct inode* inode = inode_at(number);
    uint32_t* link = follow(VIEW(inode)->parent, VIEW(inode)->hash, number, NULL);
    require(*VIEW(link) == number, ERROR_DAMAGED);
    uint32_t* last = link;
    struct inode* leaf = inode;
    for (uint32_t steps = 0; VIEW(leaf)->sides[0] || VIEW(leaf)->sides[1]; count_step(&steps)) {
        last = &leaf->sides[!VIEW(leaf)->sides[0]];
        leaf = inode_at(*VIEW(last));
    }
    const uint32_t heir = *VIEW(last);
    *EDIT(last) = 0;
    if (leaf != inode) {
        *EDIT(link) = heir;
        EDIT(leaf)->sides[0] = VIEW(inode)->sides[0];
        EDIT(leaf)->sides[1] = VIEW(inode)->sides[1];
    }
}
