#include "firmware/apps/user/system.h"

#include <string.h>

static int copy_extents(const char* path, int from, int to, uint8_t page[SYSTEM_PAGE_SIZE]) {
    struct file_extent extent = {0};
    for (uint64_t index = 0;; ++index) {
        if (index == extent.page + extent.pages) {
            const int error = sys_locate(path, index, &extent);
            if (error || extent.pages == 0)
                return error ? error : sys_truncate(to, sys_size(from));
            index = extent.page;
        }
        int64_t size = sys_read(from, index * SYSTEM_PAGE_SIZE, page, SYSTEM_PAGE_SIZE);
        if (size < 0 || (size = sys_write(to, index * SYSTEM_PAGE_SIZE, page, size)) < 0)
            return size;
    }
}

int copy_file(const char* from, const char* to, unsigned mode) {
    struct file_status first, second;
    if (sys_stat(from, &first) == 0 && sys_stat(to, &second) == 0 && first.inode == second.inode)
        return -ERROR_INVALID;
    const int source = sys_open(from, OPEN_READ, 0);
    if (source < 0)
        return source;
    const int target = sys_open(to, OPEN_WRITE | OPEN_CREATE | OPEN_TRUNCATE, mode);
    uint8_t page[SYSTEM_PAGE_SIZE];
    const int error = target < 0 ? target : copy_extents(from, source, target, page);
    explicit_bzero(page, sizeof page);
    sys_close(source);
    const int closed = sys_close(target);
    return error ? error : closed;
}
