#include "firmware/apps/user/system.h"

int copy_file(const char* from, const char* to, unsigned mode) {
    const int source = sys_open(from, OPEN_READ, 0);
    if (source < 0)
        return source;
    const bool is_new = sys_stat(to, &(struct file_status){0}) == -ERROR_NOT_FOUND;
    const int target = sys_open(to, OPEN_WRITE | OPEN_CREATE, mode);
    const int error = target < 0 ? target : sys_copy(source, target);
    sys_close(source);
    sys_close(target); /* The copy is durable already. */
    if (error && is_new)
        sys_unlink(to);
    return error;
}
