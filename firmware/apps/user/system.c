#include "firmware/apps/user/call.h"

const char* sys_error_text(int error) {
    return system_error_text(error);
}

int sys_mmap(int fd, uint64_t offset, uint64_t size, int protection, void** address) {
    const int64_t result = CALL(MMAP, fd, offset, size, protection);
    if (result < 0)
        return result;
    *address = (void*)result;
    return 0;
}

bool sys_is_direct(int fd) {
    return CALL(IS_DIRECT, fd) > 0;
}

int sys_pmo_create(const char* name, uint64_t size, unsigned mode) {
    return CALL(PMO_CREATE, name, size, mode);
}

int sys_pmo_destroy(const char* name) {
    return CALL(PMO_DESTROY, name);
}

int sys_pmo_attach(const char* name, int flags, struct pmo_attachment* attachment) {
    return CALL(PMO_ATTACH, name, flags, attachment);
}

int sys_psync(const void* address) {
    return CALL(PSYNC, address);
}

int sys_pmo_detach(const void* address) {
    return CALL(PMO_DETACH, address);
}

int sys_pmo_locate(const char* name, uint64_t page, struct pmo_places* places) {
    return CALL(PMO_LOCATE, name, page, places);
}

int sys_fork(uint32_t user, uint32_t group) {
    console_flush();
    return CALL(FORK, user, group);
}

int sys_passphrase(const char* text) {
    return CALL(PASSPHRASE, text);
}

int sys_open(const char* path, int flags, unsigned mode) {
    return CALL(OPEN, path, flags, mode);
}

int sys_close(int fd) {
    return CALL(CLOSE, fd);
}

int64_t sys_read(int fd, uint64_t offset, void* bytes, uint64_t size) {
    return CALL(READ, fd, offset, bytes, size);
}

int64_t sys_write(int fd, uint64_t offset, const void* bytes, uint64_t size) {
    return CALL(WRITE, fd, offset, bytes, size);
}

int sys_check_write(int fd, uint64_t offset, uint64_t size) {
    return CALL(CHECK_WRITE, fd, offset, size);
}

int sys_copy(int source, int target) {
    return CALL(COPY, source, target);
}

int sys_fsync(int fd) {
    return CALL(FSYNC, fd);
}

int sys_truncate(int fd, uint64_t size) {
    return CALL(TRUNCATE, fd, size);
}

int sys_allocate(int fd, uint64_t size) {
    return CALL(ALLOCATE, fd, size);
}

int64_t sys_size(int fd) {
    return CALL(SIZE, fd);
}

int sys_mkdir(const char* path, unsigned mode) {
    return CALL(MKDIR, path, mode);
}

int sys_unlink(const char* path) {
    return CALL(UNLINK, path);
}

int sys_rename(const char* from, const char* to) {
    return CALL(RENAME, from, to);
}

int sys_chmod(const char* path, unsigned mode) {
    return CALL(CHMOD, path, mode);
}

int sys_chown(const char* path, uint32_t user, uint32_t group) {
    return CALL(CHOWN, path, user, group);
}

int sys_stat(const char* path, struct file_status* status) {
    return CALL(STAT, path, status);
}

int sys_locate(const char* path, uint64_t page, struct file_extent* extent) {
    return CALL(LOCATE, path, page, extent);
}

int64_t sys_list(const char* path, char* names, uint64_t room) {
    return CALL(LIST, path, names, room);
}

int sys_rekey(const char* path, const char* new_passphrase) {
    return CALL(REKEY, path, new_passphrase);
}

int sys_check(struct file_census* census) {
    return CALL(CHECK, census);
}

int sys_format(void) {
    return CALL(FORMAT);
}

int sys_erase(void) {
    return CALL(ERASE);
}

int sys_munmap(void* address, uint64_t size) {
    return CALL(MUNMAP, address, size);
}

int sys_msync(const void* address, uint64_t size) {
    return CALL(MSYNC, address, size);
}

bool sys_needs_flush(void) {
    return CALL(NEEDS_FLUSH);
}

void sys_catch(void (*handler)(int error, uintptr_t address)) {
    CALL(CATCH, handler);
}

int sys_wait(int child, int* status) {
    return CALL(WAIT, child, status);
}

int sys_become(uint32_t user, uint32_t group) {
    return CALL(BECOME, user, group);
}

void measure_begin(void) {
    CALL(MEASURE, true);
}

void measure_end(void) {
    CALL(MEASURE, false);
}
