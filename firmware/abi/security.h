/* How a host unlocks the drive: a vendor's protocol over Security Send and Security Receive. */
#pragma once

#include <stdint.h>

enum {
    SECURITY_PROTOCOL = 0xf0,
    SECURITY_CODE_SIZE = 16,
    SECURITY_KEY_SIZE = 32, /* XTS-AES-128: the data key, then the tweak key */
    SECURITY_KEY_SLOTS = 8, /* cdw2 of an I/O command picks one */
};

/* In the protocol-specific field of cdw10. */
enum security_operation {
    SECURITY_STATUS,      /* Receive: struct security_status */
    SECURITY_PROVISION,   /* Send: struct security_message, with the factory's code of all zeros */
    SECURITY_UNLOCK,      /* Send: struct security_message */
    SECURITY_CHANGE_CODE, /* Send: struct security_message */
    SECURITY_LOCK,        /* Send, no data */
    SECURITY_REVERT,      /* Send, no data: destroys the contents and returns to the factory's state */
};

struct security_secrets {
    uint8_t code[SECURITY_CODE_SIZE];
    uint8_t keys[SECURITY_KEY_SLOTS][SECURITY_KEY_SIZE];
};

struct security_message {
    struct security_secrets secrets;
    uint8_t new_code[SECURITY_CODE_SIZE];
};

struct security_status {
    uint8_t lockable; /* whether the drive has keys or a code at all */
    uint8_t provisioned;
    uint8_t locked;
    uint8_t tries_left; /* wrong codes until the next power cycle; 255 without an access-control memory */
};

static inline uint32_t security_cdw10(enum security_operation operation) {
    return (uint32_t)SECURITY_PROTOCOL << 24 | (uint32_t)operation << 8;
}
