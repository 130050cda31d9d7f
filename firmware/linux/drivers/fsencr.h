/* What the patched parts of Linux call. `../build` installs it as <linux/fsencr.h>. */
#pragma once

#include <linux/types.h>

struct dax_device;
struct dentry;
struct iattr;
struct inode;
struct iomap;
struct mm_struct;
struct mnt_idmap;
struct super_block;
union futex_key;

/* In an fscrypt policy's flags: the engine encrypts the contents of files. All that is made in the directory inherits
 * it. Any other kernel refuses the policy, where it would decrypt in software and return noise. */
#define FSCRYPT_POLICY_FLAG_FSENCR 0x80
/* The same in a regular file's ext4 flags, which are known before its policy. No call can change this bit. */
#define EXT4_FSENCR_FL 0x04000000
#define ext4_is_fsencr(inode) (EXT4_I(inode)->i_flags & EXT4_FSENCR_FL)

/* For the pmem driver. Without an engine they do nothing. */

/* Names the device that lies at the start of persistent memory. `dax` may be NULL. */
int fsencr_attach(struct dax_device* dax, phys_addr_t base, size_t size);
/* Readies that range for writes without the DF bit: any page of it that is still a file's is shredded. */
int fsencr_reclaim(phys_addr_t address, size_t size);

/* For ext4. */

bool fsencr_is_under(struct super_block* sb);
/* Adds the flag to the context that an empty directory is being given, if the mount has -o dax and the engine. */
void fsencr_adopt_policy(struct inode* directory, void* context);
/* EXT4_FSENCR_FL, if the engine is to encrypt this new inode, whose fscrypt policy has been set up. */
unsigned int fsencr_flags_for(struct inode* inode);
/* Gives newly allocated blocks to the file. They then read as zeros. */
int fsencr_stamp_blocks(struct inode* inode, u64 block, unsigned int count);
/* Shreds those of these blocks that were a file's, once the transaction that freed them has committed. */
void fsencr_free_blocks(struct super_block* sb, u64 block, unsigned int count);
/* ext4_setattr, with the key held: truncate(2) zeroes the tail of a page in a file that it has not opened. */
int fsencr_setattr(struct mnt_idmap* map, struct dentry* entry, struct iattr* change);

/* These three do nothing unless the inode has EXT4_FSENCR_FL. */

/* The engine has a file's key for as long as anything holds it. */
int fsencr_hold_key(struct inode* inode);
void fsencr_drop_key(struct inode* inode);
/* Redirects a mapping for direct access through the DF bit. */
int fsencr_redirect(struct inode* inode, struct iomap* iomap, unsigned int flags);

/* Linux finds a shared futex's key by pinning its page. This finds it in a file of the engine's, whose pages cannot be
 * pinned, and returns false for any other address. */
bool fsencr_futex_key(struct mm_struct* mm, unsigned long address, union futex_key* key);
