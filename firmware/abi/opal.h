/* The part of TCG Storage's Opal that the drive speaks, over Security Send and Security Receive. Every number in it is
 * big-endian. */
#pragma once

#include <assert.h>
#include <stdint.h>

/* A command's protocol-specific field has the ComID. */
enum { OPAL_PROTOCOL = 1, OPAL_DISCOVERY_COMID = 1, OPAL_COMID = 0x1000, OPAL_PACKET_SIZE = 2048 };

/* As on the drive's label. Neither is a secret: the first is the factory's password, and the second only reverts. */
#define OPAL_MSID "COFFER-MSID"
#define OPAL_PSID "COFFER0PSID000000000000000000000"

/* A ComPacket with one packet, which has one subpacket. Each length is of all that follows its own header. */
struct opal_header {
    uint32_t reserved0;
    uint16_t comid, comid_extension;
    uint32_t outstanding, least_transfer, length;

    uint32_t tper_session, host_session, sequence;
    uint16_t reserved32, acknowledgement_type;
    uint32_t acknowledgement, packet_length;

    uint8_t reserved44[6];
    uint16_t kind;
    uint32_t subpacket_length;
};
static_assert(sizeof(struct opal_header) == 56, "the three headers");

enum opal_token {
    OPAL_START_LIST = 0xf0,
    OPAL_END_LIST,
    OPAL_START_NAME,
    OPAL_END_NAME,
    OPAL_CALL = 0xf8,
    OPAL_END_OF_DATA,
    OPAL_END_OF_SESSION,
    OPAL_EMPTY = 0xff,
};

enum opal_status {
    OPAL_SUCCESS = 0x00,
    OPAL_NOT_AUTHORIZED = 0x01,
    OPAL_NO_SESSIONS_AVAILABLE = 0x07,
    OPAL_INVALID_PARAMETER = 0x0c,
    OPAL_AUTHORITY_LOCKED_OUT = 0x12,
    OPAL_FAIL = 0x3f,
};

/* Objects */
#define OPAL_THIS_SP 0x1UL
#define OPAL_SESSION_MANAGER 0xffUL
#define OPAL_ADMIN_SP 0x20500000001UL
#define OPAL_LOCKING_SP 0x20500000002UL
#define OPAL_ANYBODY 0x900000001UL
#define OPAL_SID 0x900000006UL
#define OPAL_ADMIN1 0x900010001UL
#define OPAL_PSID_AUTHORITY 0x90001ff01UL
#define OPAL_PIN_OF_SID 0xb00000001UL
#define OPAL_PIN_OF_MSID 0xb00008402UL
#define OPAL_PIN_OF_ADMIN1 0xb00010001UL
#define OPAL_LOCKING_INFO 0x80100000001UL
#define OPAL_GLOBAL_RANGE 0x80200000001UL
#define OPAL_MBR_CONTROL 0x80300000001UL

#define OPAL_METHOD_PROPERTIES 0xff01UL
#define OPAL_METHOD_START_SESSION 0xff02UL
#define OPAL_METHOD_SYNC_SESSION 0xff03UL
#define OPAL_METHOD_REVERT_SP 0x600000011UL
#define OPAL_METHOD_GET 0x600000016UL
#define OPAL_METHOD_SET 0x600000017UL
#define OPAL_METHOD_REVERT 0x600000202UL
#define OPAL_METHOD_ACTIVATE 0x600000203UL

/* Columns */
enum { OPAL_PIN = 3, OPAL_LIFE_CYCLE = 6, OPAL_MAX_RANGES = 4, OPAL_MBR_ENABLE = 1, OPAL_MBR_DONE = 2 };
enum {
    OPAL_RANGE_START = 3,
    OPAL_RANGE_LENGTH,
    OPAL_READ_LOCK_ENABLED,
    OPAL_WRITE_LOCK_ENABLED,
    OPAL_READ_LOCKED,
    OPAL_WRITE_LOCKED,
};
