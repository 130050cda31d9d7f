/* The kernel's system calls. A call's number goes in a7 and its arguments in a0 to a3; its result comes in a0, and is
 * minus an error if it failed. firmware/apps/user/system.h says what each does. */
#pragma once

#include <stdint.h>

/* A process's addresses. Its image may reach up to the kernel's RAM. */
#define USER_IMAGE 0x40000000UL
#define USER_IMAGE_END 0x80000000UL
#define USER_STACKS 0x10c0000000UL
#define USER_MAPPINGS 0x1100000000UL
#define USER_OBJECTS 0x1c00000000UL /* persistent memory objects, each always at the same address */
#define USER_END 0x2000000000UL

#define FILE_MOST_BYTES (32UL << 30)

enum {
    SYSTEM_PAGE_SIZE = 4096,
    SYSTEM_NAME_SIZE = 256,  /* of a name in a directory, with its final zero */
    SYSTEM_TEXT_SIZE = 1024, /* likewise of a path or a passphrase */
    SYSTEM_STACK_SIZE = 1 << 20,
    SYSTEM_MOST_PROCESSES = 32,
    SYSTEM_MOST_THREADS = 64, /* in a process */
    SYSTEM_MOST_OPEN = 4096,  /* likewise */
    ADMINISTRATOR = 0,
    ORDINARY_USER = 1000, /* and its group */
};

enum system_call {
    CALL_EXIT,
    CALL_FORK,
    CALL_WAIT,
    CALL_BECOME,
    CALL_THREAD_START,
    CALL_THREAD_EXIT,
    CALL_THREAD_JOIN,
    CALL_SLEEP_ON,
    CALL_WAKE,
    CALL_CATCH,
    CALL_PRINT,
    CALL_MEASURE,
    CALL_SERVE,
    CALL_NEEDS_FLUSH,
    CALL_MMAP,
    CALL_MUNMAP,
    CALL_MSYNC,
    CALL_CLOSE,
    CALL_PMO_CREATE,
    CALL_PMO_DESTROY,
    CALL_PMO_LOCATE,
    CALL_PMO_ATTACH,
    CALL_PMO_DETACH,
    CALL_PSYNC,
    CALL_PASSPHRASE,
    CALL_OPEN,
    CALL_READ,
    CALL_WRITE,
    CALL_FSYNC,
    CALL_TRUNCATE,
    CALL_ALLOCATE,
    CALL_SIZE,
    CALL_IS_DIRECT,
    CALL_MKDIR,
    CALL_UNLINK,
    CALL_RENAME,
    CALL_CHMOD,
    CALL_CHOWN,
    CALL_STAT,
    CALL_LOCATE,
    CALL_LIST,
    CALL_REKEY,
    CALL_CHECK,
    CALL_FORMAT,
    CALL_ERASE,
    CALL_COPY,
    CALL_CHECK_WRITE,
    CALL_COUNT,
};

/* In a POSIX program the numbers below this are Linux's, and those of `enum system_call` are added to it. */
enum { POSIX_OWN_CALLS = 0x10000 };

enum { OPEN_READ = 1, OPEN_WRITE = 2, OPEN_CREATE = 4, OPEN_TRUNCATE = 8 };
enum { MAP_READ = 1, MAP_WRITE = 2 };

#define SYSTEM_ERRORS(X)                                                                                               \
    X(INVALID, "invalid argument")                                                                                     \
    X(BAD_ADDRESS, "segmentation fault")                                                                               \
    X(BUS, "bus error")                                                                                                \
    X(ILLEGAL, "illegal instruction")                                                                                  \
    X(DEADLOCK, "deadlock: every thread waits for another")                                                            \
    X(ORPHANED, "its parent has ended")                                                                                \
    X(NO_MEMORY, "out of memory; raise host.ram.size")                                                                 \
    X(CACHE_TOO_LARGE, "the page cache does not fit; lower host.files.page_cache, or raise host.ram.size")             \
    X(TOO_MANY, "too many processes, threads or open files")                                                           \
    X(BAD_DESCRIPTOR, "the file is not open, or not for that")                                                         \
    X(DENIED, "permission denied")                                                                                     \
    X(NOT_FOUND, "no such file or directory")                                                                          \
    X(EXISTS, "it exists already")                                                                                     \
    X(NOT_DIRECTORY, "not a directory")                                                                                \
    X(IS_DIRECTORY, "it is a directory")                                                                               \
    X(NOT_EMPTY, "the directory is not empty")                                                                         \
    X(BAD_NAME, "a name has 1 to 255 bytes and is not '.' or '..', and a path or a passphrase has up to 1023")         \
    X(BUSY, "a file is open or an object attached; close it first, or detach it")                                      \
    X(TOO_LARGE, "a file holds at most 32 GiB")                                                                        \
    X(BEYOND_END, "beyond the end of the file")                                                                        \
    X(NO_SPACE, "no space is left in the file system")                                                                 \
    X(NO_PASSPHRASE, "no passphrase was given")                                                                        \
    X(WRONG_PASSPHRASE, "wrong passphrase")                                                                            \
    X(LOCKED, "the file encryption engine is locked, as the machine booted without its owner's credential")            \
    X(NO_ROOM_FOR_KEY, "the file encryption engine has no room for the key; close some files")                         \
    X(TAMPERED, "the file encryption engine found that memory was tampered with")                                      \
    X(NO_SUCH_OBJECT, "no such object")                                                                                \
    X(OBJECT_SIZE, "an object has from 1 byte to 1 GiB")                                                               \
    X(NO_ADDRESS, "the objects take up all of their 16 GiB of addresses; destroy some")                                \
    X(ATTACHED, "the object is attached; it takes one writer or many readers, and each process once")                  \
    X(NOT_ATTACHED, "no object is attached there")                                                                     \
    X(FORGED, "the object fails its integrity check")                                                                  \
    X(NO_FILE_SYSTEM, "persistent memory holds something that is not a file system; file.format() would replace it")   \
    X(OTHER_FORMAT, "the file system is of another version, size or cipher; file.format() would replace it")           \
    X(DAMAGED, "the file system is damaged")                                                                           \
    X(READ_ONLY, "the file system is read-only until the next power-on, as a change to it could not be finished")      \
    X(NEEDS_ERASE, "memory is damaged, and holds data beyond the file system; pmem.format() would erase it all")       \
    X(ABORTED, "aborted")                                                                                              \
    X(KILLED, "killed by a signal")

enum system_error {
    ERROR_NONE,
#define X(name, text) ERROR_##name,
    SYSTEM_ERRORS(X)
#undef X
};

/* Of an error, or of minus one. */
static inline const char* system_error_text(int error) {
    static const char* const texts[] = {"no error",
#define X(name, text) text,
                                        SYSTEM_ERRORS(X)
#undef X
    };
    const unsigned index = error < 0 ? -(unsigned)error : (unsigned)error;
    return index < sizeof texts / sizeof *texts ? texts[index] : "unknown error";
}

struct file_status {
    uint64_t size;
    uint32_t inode, handle;
    uint32_t user, group;
    uint32_t mode, is_directory;
};

/* Pages of a file that lie in a row in persistent memory. */
struct file_extent {
    uint64_t page, pages; /* the first is counted from the start of the file */
    uint64_t offset;      /* from the start of persistent memory */
};

struct file_census {
    uint64_t files, directories; /* without the root */
    uint64_t objects;
    uint64_t used_blocks, free_blocks;
};
