/* Paths, and the calls that work on names and modes alone. They need no passphrase. */
#pragma once

#include "firmware/host/kernel/files/inode.h"

/* Where a path leads. Every path starts at the root. */
struct place {
    uint32_t directory; /* 0 for the root itself */
    uint32_t inode;     /* 0 if the directory has no such entry */
    char name[SYSTEM_NAME_SIZE];
};

void name_resolve(const struct credentials* who, const char* path, struct place* place);
/* The inode, which must exist. */
uint32_t name_find(const struct credentials* who, const char* path);
void name_create(const struct credentials* who, struct place* place, enum inode_kind kind, uint32_t mode);
void name_mkdir(const struct credentials* who, const char* path, uint32_t mode);

/* Of a file, or of an empty directory. */
void name_unlink(const struct credentials* who, const char* path);
void name_rename(const struct credentials* who, const char* from, const char* to);
void name_chmod(const struct credentials* who, const char* path, uint64_t mode);
void name_chown(const struct credentials* who, const char* path, uint32_t user, uint32_t group);
