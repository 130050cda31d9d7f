/* What the parts of the FsEncr driver share. Pages are counted from the start of persistent memory. */
#pragma once

#include "abi.h"

#include <linux/fsencr.h>

/* fsencr_engine.c: the registers. Each call waits for its command, and returns zero or an error number. */

bool fsencr_has_engine(void);
int fsencr_install(u32 handle, const u64 key[FSENCR_KEY_SIZE / sizeof(u64)]);
int fsencr_remove(u32 handle);
int fsencr_on_pages(enum fsencr_command command, u32 handle, unsigned long page, unsigned long count);

/* fsencr_memory.c: the pages. */

/* The page at which `dax` begins, or a negative number unless it is the engine's memory. */
long fsencr_first_page(struct dax_device* dax);
/* The same memory as that device, through the DF bit. */
struct dax_device* fsencr_dax(void);
int fsencr_stamp(u32 handle, unsigned long page, unsigned long count);
int fsencr_reclaim_pages(unsigned long page, unsigned long count);
/* Writes the pages' lines back, and drops them from the caches. The next command waits for that. */
void fsencr_flush(unsigned long page, unsigned long count);

/* fsencr_keys.c: the keys of open files. */

int fsencr_get(u32 handle, struct inode* inode);
void fsencr_put(u32 handle);
/* Notes that lines of these pages may enter the caches as plaintext. It fails unless the key is held. */
int fsencr_touch(u32 handle, unsigned long page, unsigned long count);
/* Whether fscrypt has unlocked the inode, and found the engine's policy. */
bool fsencr_has_policy(struct inode* inode);
