/* What a program for the kernel can ask of it. A result below zero is minus an `enum system_error`.
 *
 * A program begins at `int main(int argc, char** argv)`, as the ordinary user. A minimal program has picolibc without
 * its heap and its files; `stdout` goes to the console, a line at a time. A POSIX program has these calls beside those
 * of glibc, and they share its descriptors. */
#pragma once

#include "firmware/abi/pmo.h"
#include "firmware/abi/system.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

const char* sys_error_text(int error);

/* Files. A path starts at the root. What a call changes is durable when it returns. */

/* Derives the key under which this process's files' keys are wrapped. That is slow on purpose. */
int sys_passphrase(const char* text);
/* Returns a descriptor. The mode is for a file that it creates. */
int sys_open(const char* path, int flags, unsigned mode);
int sys_close(int fd);
/* Both return how many bytes; a read gives fewer at the end of the file. */
int64_t sys_read(int fd, uint64_t offset, void* bytes, uint64_t size);
int64_t sys_write(int fd, uint64_t offset, const void* bytes, uint64_t size);
/* Fails if writes that cover the range would, and changes nothing. A single write checks that by itself. */
int sys_check_write(int fd, uint64_t offset, uint64_t size);
/* Gives the target the source's contents, in one step or not at all. There must be room for them beside its own. */
int sys_copy(int source, int target);
/* Makes all stores through the file's mappings durable. */
int sys_fsync(int fd);
/* It grows by a hole. */
int sys_truncate(int fd, uint64_t size);
/* Gives the first `size` bytes their blocks, and grows the file to that if it is shorter. */
int sys_allocate(int fd, uint64_t size);
int64_t sys_size(int fd);

int sys_mkdir(const char* path, unsigned mode);
/* Of a file or an empty directory. A file that is open or mapped stays for those who have it. */
int sys_unlink(const char* path);
int sys_rename(const char* from, const char* to);
int sys_chmod(const char* path, unsigned mode);
int sys_chown(const char* path, uint32_t user, uint32_t group);
int sys_stat(const char* path, struct file_status* status);
/* The first extent from a page on; it has no pages if there is none. */
int sys_locate(const char* path, uint64_t page, struct file_extent* extent);
/* Gives as many names as fit, in no order, each with its final zero. Returns the size of them all. */
int64_t sys_list(const char* path, char* names, uint64_t room);
/* Gives a file that is not open a new key, under a new passphrase unless that is NULL. */
int sys_rekey(const char* path, const char* new_passphrase);
/* As `sys_copy`. Holes stay holes. A new file gets the mode, and a key of its own. */
int copy_file(const char* from, const char* to, unsigned mode);
/* For the administrator. */
int sys_check(struct file_census* census);
int sys_format(void);
/* Erases all of persistent memory, and not only the file system. */
int sys_erase(void);

/* Memory. */

/* A shared mapping of a file, from an offset that is a multiple of the page size; with fd -1, private zeros. */
int sys_mmap(int fd, uint64_t offset, uint64_t size, int protection, void** address);
int sys_munmap(void* address, uint64_t size);
int sys_msync(const void* address, uint64_t size);
/* Whether cbo.clean and a fence make a store to the file's mapping durable. If not, it takes `sys_msync`. */
bool sys_is_direct(int fd);
/* False with strict persistency or eADR, where a direct mapping needs not even those. */
bool sys_needs_flush(void);
/* The next fault calls `handler` on the faulting thread, and does not end the process. It must not return. */
void sys_catch(void (*handler)(int error, uintptr_t address));

/* Persistent memory objects. Their names are apart from those of files, and their keys are wrapped as those are. */

/* It reads as zeros. */
int sys_pmo_create(const char* name, uint64_t size, unsigned mode);
int sys_pmo_destroy(const char* name);
/* With OPEN_READ, or that and OPEN_WRITE. An object is always at the same address, so it may hold pointers. */
int sys_pmo_attach(const char* name, int flags, struct pmo_attachment* attachment);
/* Makes all stores to it since the last psync durable, as one. */
int sys_psync(const void* address);
/* Discards the stores since the last psync, as does the end of the process. */
int sys_pmo_detach(const void* address);
int sys_pmo_locate(const char* name, uint64_t page, struct pmo_places* places);

/* Processes and threads. */

/* Returns the child's number, and 0 in the child, which has a copy of the memory and of the calling thread, and shares
 * open files and their mappings. Another user's child does not get the wrapping key. A child ends with its parent. */
int sys_fork(uint32_t user, uint32_t group);
/* The status is 0 to 255, or minus the error that ended it. */
int sys_wait(int child, int* status);
/* Only the administrator, and a process that the bench started, may take another identity, here or in `sys_fork`. */
int sys_become(uint32_t user, uint32_t group);

/* A POSIX program has `exit` and pthreads in place of these. */
#ifndef __linux__
_Noreturn void sys_exit(int status);

/* Returns the thread's number. It has a stack of SYSTEM_STACK_SIZE. */
int thread_start(void (*work)(void*), void* argument);
int thread_join(int thread);

/* For the threads of one process. All zeros is unlocked. */
struct mutex {
    uint32_t state;
};
void mutex_lock(struct mutex* mutex);
void mutex_unlock(struct mutex* mutex);
#endif

/* When the program has ended, the bench's statistics cover the time from the last `measure_begin` to the
 * `measure_end` after it. */
void measure_begin(void);
void measure_end(void);

#ifdef __cplusplus
}
#endif
