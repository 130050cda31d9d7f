/* How a file's pages are kept from those who lack its key, and so how they reach a process. */
#pragma once

#include "firmware/host/kernel/files/inode.h"
#include "firmware/host/kernel/memory/object.h"
#include "firmware/host/kernel/memory/sparse_array.h"

/* A file while it is open or mapped. */
struct file {
    struct object object;
    uint32_t number, handle;
    struct inode* inode;
    bool has_key;
    /* The cipher's. */
    struct sparse_array pages; /* those that were touched since the first open */
    struct xts_key* key;
    int error; /* of a write-back that nobody waited for */
};

struct file_cipher {
    bool is_direct; /* a mapping is of persistent memory itself */

    void (*require_ready)(void);
    void (*install_key)(struct file* file, const struct key* key);
    void (*remove_key)(struct file* file);
    /* Brings all pages from the former key under the installed one. After a cut it may be called again, and also
     * if it returns false, as it has had to pass over a damaged page. */
    bool (*rekey)(struct file* file, const struct key* former);

    /* Makes free blocks into pages of the file that durably read as zeros. */
    void (*claim)(struct file* file, uint64_t first_page, struct run run);
    /* These three are as an object's. */
    uint8_t* (*page)(struct file* file, uint64_t index, uint32_t block);
    void (*dirtied)(struct file* file, uint64_t index);
    bool (*sync)(struct file* file, uint64_t index, uint32_t from, uint32_t size);
    /* Lets go of the pages from one on, which are not mapped, even if it fails. With `keep` they become durable. */
    void (*forget)(struct file* file, uint64_t first_page, bool keep);
};

extern const struct file_cipher no_cipher, engine_cipher, software_cipher;
extern const struct file_cipher* file_cipher;

/* Fails if the page cache that was asked for does not fit. */
void software_cipher_start(void);
