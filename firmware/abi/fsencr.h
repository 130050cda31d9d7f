/* The registers of FsEncr's file encryption engine, in the memory controller. All are 64 bits wide. */
#pragma once

/* Set in the physical address of a line of persistent memory, it says that the line is a file's (the DF bit). */
#define FSENCR_DAX_FILE (1UL << 55)

enum fsencr_register {
    FSENCR_COMMAND = 0x00, /* write one to start it, unless the status is FSENCR_BUSY */
    FSENCR_STATUS = 0x08,  /* of the latest command */
    FSENCR_HANDLE = 0x10,  /* 32 bits, not zero: the paper's group ID (the upper 18) and file ID */
    FSENCR_PAGE = 0x18,    /* the first 4 KiB page, counted from the start of persistent memory */
    FSENCR_PAGES = 0x20,   /* how many: 1 to FSENCR_MOST_PAGES */
    FSENCR_KEY = 0x30,     /* two words: a file's key or the administrator's credential; each command clears them */
    FSENCR_PARCEL = 0x100, /* FSENCR_PARCEL_SIZE bytes */
};

enum { FSENCR_KEY_SIZE = 16, FSENCR_MOST_PAGES = 512, FSENCR_PARCEL_SIZE = 128, FSENCR_TRIES = 3 };

/* What a command changes in memory is durable when its status appears; a cut before that may leave any first part of
 * its pages done. The caches know nothing of commands: flush a page's lines before it is stamped or shredded, and a
 * file's before its key is removed. */
enum fsencr_command {
    FSENCR_UNLOCK = 1, /* KEY. Until then all other commands are refused. A new chip takes the first as its own. */
    FSENCR_INSTALL,    /* HANDLE, KEY. It replaces any other key of that handle, and lasts until the power fails. */
    FSENCR_REMOVE,     /* HANDLE */
    /* HANDLE, PAGE, PAGES. Each page becomes the handle's and reads as zeros, even if it was the handle's before. It
     * is then written only with the DF bit, and read without it as the file's ciphertext. No key is needed. */
    FSENCR_STAMP,
    FSENCR_SHRED, /* PAGE, PAGES. Each page becomes an ordinary one that reads as zeros, whatever key is tried. */
    /* HANDLE, PAGE, PAGES. Each page of another handle is encrypted anew for this one, and keeps its contents. Both
     * keys must be installed. */
    FSENCR_REKEY,
    /* KEY, the credential again. Fills PARCEL with the chip's secret and root, sealed under the credential. From then
     * on, across cuts, the chip refuses all access to memory. */
    FSENCR_EXPORT,
    FSENCR_IMPORT, /* KEY, PARCEL. Only on a chip that is new or has exported; in force from the next power-on. */
    /* PAGE, PAGES. Shreds each page that is a file's, and leaves the others as they are. It is for software that is
     * about to write pages without knowing what they were. */
    FSENCR_RECLAIM,
};

enum fsencr_status {
    FSENCR_DONE,
    FSENCR_BUSY,
    FSENCR_INVALID,  /* no such command, handle or page */
    FSENCR_LOCKED,   /* not unlocked; after FSENCR_TRIES wrong credentials, not until the next power-on */
    FSENCR_DENIED,   /* a wrong credential, a parcel that is not whole, or a chip that is in use */
    FSENCR_NO_KEY,   /* for a page to be encrypted anew */
    FSENCR_FULL,     /* no room for the key; another handle may find some */
    FSENCR_TAMPERED, /* memory failed a check; of a command on pages, the others are done */
};
