/* The registers that erase all of persistent memory. All are 64 bits wide. */
#pragma once

enum secure_erase_register {
    /* Write an offset in persistent memory to start, unless the status is SECURE_ERASE_BUSY. If anything is stored from
     * that offset on, nothing is erased. The caches give up their lines of persistent memory either way. */
    SECURE_ERASE_START = 0x00,
    SECURE_ERASE_STATUS = 0x08,
};

enum secure_erase_status {
    SECURE_ERASE_DONE, /* all reads as zeros, under a new key. A cut leaves that, or else all as it was. */
    SECURE_ERASE_BUSY,
    SECURE_ERASE_LOCKED, /* memory is still recovering, or FsEncr has not been given the administrator's credential */
    SECURE_ERASE_IN_USE, /* something is stored beyond the offset */
};
