#include "firmware/host/kernel/files/open_directory.h"

struct open_directory {
    struct object object;
    uint32_t number;
};

static struct pool directory_pool = {.size = sizeof(struct open_directory)};

static void reap_if_orphan(void* number) {
    if (inode_at(*(uint32_t*)number)->parent == 0)
        inode_reap(*(uint32_t*)number);
}

static int release(struct object* object) {
    uint32_t number = directory_number(object);
    inode_release(number);
    pool_give(&directory_pool, object);
    return attempt(reap_if_orphan, &number);
}

static const struct object_kind directory_kind = {.release = release};

struct object* directory_hold(uint32_t number) {
    require(inode_at(number)->kind == INODE_DIRECTORY, ERROR_NOT_DIRECTORY);
    struct object* object = inode_hold(number, &directory_kind, &directory_pool);
    ((struct open_directory*)object)->number = number;
    return object;
}

uint32_t directory_number(const struct object* object) {
    return object->kind == &directory_kind ? ((const struct open_directory*)object)->number : 0;
}
