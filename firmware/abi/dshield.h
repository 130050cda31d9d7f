/* The registers by which the boot ROM provisions D-Shield's DMA interception engine. All are 64 bits wide. */
#pragma once

enum { DSHIELD_MAX_NAMESPACES = 16 };

enum dshield_register {
    DSHIELD_PROVISIONED = 0x00, /* a bit for each drive that has an entry in the region table */
    DSHIELD_NAMESPACES = 0x08, /* of the next entry: the drive's first so many hold data, and the next their metadata */
    DSHIELD_BLOCKS = 0x10,     /* likewise: in each of the former */
    DSHIELD_METADATA_BLOCKS = 0x18, /* reads how many the latter must have */
    DSHIELD_CREATE = 0x20,          /* write a drive's number to make its entry and its key, unless it has them */
    DSHIELD_FUSED_CACHE = 0x28,     /* the address of the RAM that is set aside for the cache of fused blocks */
    DSHIELD_SEAL = 0x30,            /* from this write until the next power-on, all others are ignored */
};

enum { DSHIELD_CREATE_DRIVE = 0xff, DSHIELD_CREATE_WRITE_CACHE = 1 << 8 /* the drive has a volatile one */ };
