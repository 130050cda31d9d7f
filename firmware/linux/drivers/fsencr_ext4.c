/* Says in the engine's terms what ext4 does: inodes become handles, and blocks become pages. */
#include "crypto/fscrypt_private.h"
#include "ext4/ext4.h"
#include "fsencr_private.h"

#include <linux/futex.h>
#include <linux/iomap.h>

/* No partition has more inodes than would fill it, so the handles of two never meet. */
static u32 handle_of(struct inode* inode) {
    return EXT4_SB(inode->i_sb)->s_dax_part_off / EXT4_GOOD_OLD_INODE_SIZE + inode->i_ino;
}

/* Negative unless the engine is under the file system. Direct access needs blocks of a page's size. */
static long page_of(struct super_block* sb, u64 block) {
    const struct ext4_sb_info* info = EXT4_SB(sb);
    if (!test_bit(EXT4_FLAGS_BDEV_IS_DAX, &info->s_ext4_flags))
        return -EOPNOTSUPP;
    const long first = fsencr_first_page(info->s_daxdev);
    return first < 0 ? first : first + PFN_DOWN(info->s_dax_part_off) + block;
}

bool fsencr_is_under(struct super_block* sb) {
    return page_of(sb, 0) >= 0;
}

/* A policy of version 1 has no key derivation that the engine's keys could share. */
void fsencr_adopt_policy(struct inode* directory, void* context) {
    union fscrypt_context* stored = context;
    if (stored->version == FSCRYPT_CONTEXT_V2 && test_opt(directory->i_sb, DAX_ALWAYS) &&
        fsencr_is_under(directory->i_sb))
        stored->v2.flags |= FSCRYPT_POLICY_FLAG_FSENCR;
}

unsigned int fsencr_flags_for(struct inode* inode) {
    return S_ISREG(inode->i_mode) && fsencr_has_policy(inode) ? EXT4_FSENCR_FL : 0;
}

int fsencr_stamp_blocks(struct inode* inode, u64 block, unsigned int count) {
    const long page = page_of(inode->i_sb, block);
    return page < 0 ? page : fsencr_stamp(handle_of(inode), page, count);
}

/* A page that this fails to shred is reclaimed when it is next written. */
void fsencr_free_blocks(struct super_block* sb, u64 block, unsigned int count) {
    const long page = page_of(sb, block);
    if (page >= 0)
        fsencr_reclaim_pages(page, count);
}

int fsencr_hold_key(struct inode* inode) {
    if (!ext4_is_fsencr(inode))
        return 0;
    if (!IS_DAX(inode)) {
        ext4_warning_inode(inode, "FsEncr's engine encrypted this file, and is not under this file system");
        return -EOPNOTSUPP;
    }
    return fsencr_get(handle_of(inode), inode);
}

void fsencr_drop_key(struct inode* inode) {
    if (ext4_is_fsencr(inode))
        fsencr_put(handle_of(inode));
}

int fsencr_setattr(struct mnt_idmap* map, struct dentry* entry, struct iattr* change) {
    struct inode* inode = d_inode(entry);
    if (!ext4_is_fsencr(inode) || !(change->ia_valid & ATTR_SIZE))
        return ext4_setattr(map, entry, change);
    int error = fscrypt_require_key(inode) ?: fsencr_hold_key(inode);
    if (error)
        return error;
    error = ext4_setattr(map, entry, change);
    fsencr_drop_key(inode);
    return error;
}

int fsencr_redirect(struct inode* inode, struct iomap* iomap, unsigned int flags) {
    if (!ext4_is_fsencr(inode) || !(flags & IOMAP_DAX))
        return 0;
    const long first = fsencr_first_page(iomap->dax_dev);
    if (first < 0)
        return first;
    iomap->dax_dev = fsencr_dax();
    if (iomap->type != IOMAP_MAPPED)
        return 0;
    return fsencr_touch(handle_of(inode), first + PFN_DOWN(iomap->addr), PFN_UP(iomap->length));
}

/* Linux numbers the inodes of futexes from 1, so a handle with the top bit set is like none of those. */
bool fsencr_futex_key(struct mm_struct* mm, unsigned long address, union futex_key* key) {
    const vm_flags_t needed = VM_MAYSHARE | VM_READ;
    mmap_read_lock(mm);
    struct vm_area_struct* area = vma_lookup(mm, address);
    struct file* file = area && (area->vm_flags & needed) == needed ? area->vm_file : NULL;
    const bool is_ours = file && file->f_op == &ext4_file_operations && ext4_is_fsencr(file_inode(file));
    if (is_ours) {
        key->both.offset |= FUT_OFF_INODE;
        key->shared.i_seq = BIT_ULL(63) | handle_of(file_inode(file));
        key->shared.pgoff = linear_page_index(area, address);
    }
    mmap_read_unlock(mm);
    return is_ours;
}
