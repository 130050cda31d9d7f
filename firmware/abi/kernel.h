/* What the test bench asks of the kernel, in the data of a REQUEST_KERNEL. */
#pragma once

#include "firmware/abi/system.h"

enum kernel_order {
    KERNEL_START, /* the first after each power-on. A program follows, which stays as the bench's server. */
    KERNEL_RUN,   /* a program follows, and is run to its end */
    KERNEL_SERVE, /* a struct server_call follows, and is handed to the server */
    KERNEL_FAULT, /* a struct page_request follows, and is served as a page fault of the server's */
};

struct kernel_request {
    uint32_t order;
    int32_t status;     /* the program's, or minus the error that ended it or kept it from starting */
    uint64_t pc;        /* if an error ended it: where it stood, */
    uint64_t address;   /* and what it tried to reach */
    uint64_t bus_error; /* the physical address of the latest one, or 0 */
};

/* From an initiator of the bench's that shares the server's address space, as a device behind an IOMMU may. */
struct page_request {
    uint64_t address;
    uint64_t is_write;
    uint64_t entry; /* the answer: the physical address of the page table's entry */
};

enum { PROGRAM_MOST_SEGMENTS = 4, PROGRAM_MOST_ARGUMENT_BYTES = 64 << 10 };

/* The bytes of each segment follow, and then the arguments, each with its final zero. */
struct user_program {
    uint64_t entry;      /* its segment is executable, and the others are writable */
    uint64_t elf_header; /* the address of that, in a POSIX program; in a minimal one, 0 */
    uint32_t segment_count, argument_count;
    struct user_segment {
        uint64_t address, size, memory_size;
    } segments[PROGRAM_MOST_SEGMENTS];
};

enum server_operation {
    SERVE_PASSPHRASE, /* `other` */
    /* On `path`. */
    SERVE_OPEN,
    SERVE_MKDIR,
    SERVE_REMOVE,
    SERVE_RENAME, /* to `other` */
    SERVE_COPY,   /* likewise */
    SERVE_CHMOD,
    SERVE_CHOWN, /* to the user in `offset`, and the group in `size` */
    SERVE_STAT,
    SERVE_LOCATE,
    SERVE_LIST,
    SERVE_REKEY, /* under the passphrase `other`, if `flags` is set */
    SERVE_CHECK,
    SERVE_FORMAT,
    SERVE_ERASE,
    /* On the object named `path`. */
    SERVE_PMO_CREATE,
    SERVE_PMO_DESTROY,
    SERVE_PMO_LOCATE, /* the page in `offset` */
    SERVE_PMO_ATTACH,
    /* At the address in `offset`. */
    SERVE_PMO_DETACH,
    SERVE_PMO_PSYNC,
    SERVE_PMO_LOAD,
    SERVE_PMO_STORE,
    /* On `descriptor`, or, if that is negative, on `path`, opened with `flags` and `mode` for the while. */
    SERVE_SIZE,
    SERVE_READ,
    SERVE_WRITE,
    SERVE_TRUNCATE,
    /* On `descriptor`; the last four through a mapping. */
    SERVE_CHECK_WRITE,
    SERVE_SYNC,
    SERVE_CLOSE,
    SERVE_LOAD,
    SERVE_STORE,
    SERVE_PERSIST,
    SERVE_MAP, /* returns the address of the range */
};

/* The data follow, or room for them. */
struct server_call {
    int64_t result;
    uint32_t operation;
    uint32_t user, group;
    uint32_t flags, mode;
    int32_t descriptor;
    uint64_t offset, size;
    char path[SYSTEM_TEXT_SIZE], other[SYSTEM_TEXT_SIZE];
};
