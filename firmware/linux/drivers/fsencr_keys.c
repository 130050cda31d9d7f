/* The keys of open files. Each is derived from fscrypt's master key, and only the engine keeps it. */
#include "crypto/fscrypt_private.h"
#include "fsencr_private.h"

#include <linux/mutex.h>
#include <linux/xarray.h>

/* Far from the contexts that fscrypt numbers from 1, so that this key is like none of its own. */
enum { HKDF_CONTEXT_FSENCR = 0x80 };

struct open_file {
    unsigned int holders;
    struct xarray touched; /* has an entry for each page that may have lines in the caches */
};

static DEFINE_XARRAY(open_files); /* by handle */
static DEFINE_MUTEX(open_files_lock);

bool fsencr_has_policy(struct inode* inode) {
    const struct fscrypt_inode_info* info = fscrypt_get_inode_info(inode);
    return info && info->ci_policy.version == FSCRYPT_POLICY_V2 &&
           info->ci_policy.v2.flags & FSCRYPT_POLICY_FLAG_FSENCR;
}

static int install_key(u32 handle, struct inode* inode) {
    if (!fsencr_has_policy(inode))
        return -ENOKEY;
    const struct fscrypt_inode_info* info = fscrypt_get_inode_info(inode);
    struct fscrypt_master_key* master = info->ci_master_key;
    u64 key[FSENCR_KEY_SIZE / sizeof(u64)];
    int error = -ENOKEY;
    down_read(&master->mk_sem);
    if (master->mk_present)
        error = fscrypt_hkdf_expand(&master->mk_secret.hkdf, HKDF_CONTEXT_FSENCR, info->ci_nonce, sizeof info->ci_nonce,
                                    (u8*)key, sizeof key);
    up_read(&master->mk_sem);
    if (!error)
        error = fsencr_install(handle, key);
    memzero_explicit(key, sizeof key);
    return error;
}

int fsencr_get(u32 handle, struct inode* inode) {
    guard(mutex)(&open_files_lock);
    struct open_file* file = xa_load(&open_files, handle);
    if (!file) {
        file = kzalloc(sizeof *file, GFP_NOFS);
        if (!file)
            return -ENOMEM;
        xa_init(&file->touched);
        const int error = xa_insert(&open_files, handle, file, GFP_NOFS) ?: install_key(handle, inode);
        if (error) {
            xa_erase(&open_files, handle);
            kfree(file);
            return error;
        }
    }
    ++file->holders;
    return 0;
}

/* Every line goes before the key: a clean one is plaintext, and a dirty one could not be written without it. */
void fsencr_put(u32 handle) {
    guard(mutex)(&open_files_lock);
    struct open_file* file = xa_load(&open_files, handle);
    if (WARN_ON_ONCE(!file) || --file->holders > 0)
        return;
    unsigned long page;
    void* entry;
    xa_for_each(&file->touched, page, entry) {
        fsencr_flush(page, 1);
        cond_resched();
    }
    const int error = fsencr_remove(handle);
    if (error)
        pr_err("fsencr: error %d as the key of handle %u was removed\n", error, handle);
    xa_erase(&open_files, handle);
    xa_destroy(&file->touched);
    kfree(file);
}

/* The caller holds the key, so the record stays. */
int fsencr_touch(u32 handle, unsigned long page, unsigned long count) {
    struct open_file* file = xa_load(&open_files, handle);
    int error = file ? 0 : -ENOKEY;
    for (; count > 0 && !error; ++page, --count)
        if (!xa_load(&file->touched, page))
            error = xa_err(xa_store(&file->touched, page, xa_mk_value(0), GFP_NOFS));
    return error;
}
