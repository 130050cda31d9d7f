/* Reading, writing, seeking and sizing what is open. */
#include "firmware/host/kernel/files/contents.h"
#include "firmware/host/kernel/files/file.h"
#include "firmware/host/kernel/files/open_directory.h"
#include "firmware/host/kernel/memory/user_copy.h"
#include "firmware/host/kernel/posix/paths.h"

enum { SEEK_FROM_START, SEEK_FROM_HERE, SEEK_FROM_END };
enum { MOST_VECTORS = 1024 };

struct transfer {
    struct description* description;
    uint32_t direction; /* OPEN_READ or OPEN_WRITE */
    uint64_t* position;
    struct io_vector {
        uintptr_t base;
        uint64_t size;
    } buffer;
};

static struct transfer at_own_position(struct process* process, const uint64_t* a, uint32_t direction) {
    struct description* description = descriptor_get(&process->descriptors, a[0], direction);
    require(!directory_number(description->object), ERROR_IS_DIRECTORY);
    return (struct transfer){description, direction, &description->position, {a[1], a[2]}};
}

static uint64_t move_with_device(const struct device* device, const struct transfer* transfer) {
    const bool reads = transfer->direction == OPEN_READ;
    if (reads ? device->read : device->write)
        (reads ? device->read : device->write)(&this_process()->space, transfer->buffer.base, transfer->buffer.size);
    return reads && !device->read ? 0 : transfer->buffer.size;
}

/* Returns how many bytes it moved. */
static uint64_t move(const struct transfer* transfer) {
    require(transfer->buffer.size <= INT64_MAX, ERROR_INVALID);
    const struct device* device = device_of(transfer->description->object);
    if (device)
        return move_with_device(device, transfer);
    struct file* file = file_of(transfer->description->object);
    struct space* space = &this_process()->space;
    uint64_t offset = *transfer->position, size = transfer->buffer.size;
    if (transfer->direction == OPEN_READ) {
        size = contents_read(file, offset, space, transfer->buffer.base, size);
    } else {
        offset = transfer->description->appends ? file->inode->size : offset;
        contents_write(file, offset, space, transfer->buffer.base, size);
    }
    *transfer->position = offset + size;
    return size;
}

static int64_t move_one(struct process* process, const uint64_t* a, uint32_t direction) {
    const struct transfer transfer = at_own_position(process, a, direction);
    return move(&transfer);
}

static int64_t move_at_offset(struct process* process, const uint64_t* a, uint32_t direction) {
    struct transfer transfer = at_own_position(process, a, direction);
    require(transfer.description->object != &console.object, ERRNO(ESPIPE));
    require(a[3] <= INT64_MAX, ERROR_INVALID);
    uint64_t offset = a[3];
    transfer.position = &offset;
    return move(&transfer);
}

struct gathering {
    struct transfer transfer;
    uintptr_t vector;
    uint64_t total;
    bool is_short;
};

static void move_next(void* under_way) {
    struct gathering* gathering = under_way;
    struct io_vector* buffer = &gathering->transfer.buffer;
    copy_from_user(&this_process()->space, buffer, gathering->vector, sizeof *buffer);
    require(buffer->size <= INT64_MAX - gathering->total, ERROR_INVALID);
    const uint64_t size = move(&gathering->transfer);
    gathering->vector += sizeof *buffer;
    gathering->total += size;
    gathering->is_short = size < buffer->size;
}

/* An error after the first bytes only makes the count short. */
static int64_t move_vectors(struct process* process, const uint64_t* a, uint32_t direction) {
    struct gathering gathering = {.transfer = at_own_position(process, a, direction), .vector = a[1]};
    require(a[2] <= MOST_VECTORS, ERROR_INVALID);
    int error = 0;
    for (uint64_t index = 0; index < a[2] && !error && !gathering.is_short; ++index)
        error = attempt(move_next, &gathering);
    pass_on(gathering.total == 0 ? error : 0);
    return gathering.total;
}

int64_t posix_read(struct process* process, const uint64_t* a) {
    return move_one(process, a, OPEN_READ);
}

int64_t posix_write(struct process* process, const uint64_t* a) {
    return move_one(process, a, OPEN_WRITE);
}

int64_t posix_pread64(struct process* process, const uint64_t* a) {
    return move_at_offset(process, a, OPEN_READ);
}

int64_t posix_pwrite64(struct process* process, const uint64_t* a) {
    return move_at_offset(process, a, OPEN_WRITE);
}

int64_t posix_readv(struct process* process, const uint64_t* a) {
    return move_vectors(process, a, OPEN_READ);
}

int64_t posix_writev(struct process* process, const uint64_t* a) {
    return move_vectors(process, a, OPEN_WRITE);
}

int64_t posix_lseek(struct process* process, const uint64_t* a) {
    struct description* description = descriptor_get(&process->descriptors, a[0], 0);
    require(description->object != &console.object, ERRNO(ESPIPE));
    require(a[2] <= SEEK_FROM_END, ERROR_INVALID);
    if (device_of(description->object))
        return 0;
    uint64_t position = a[1];
    if (a[2] == SEEK_FROM_HERE)
        position += description->position;
    else if (a[2] == SEEK_FROM_END)
        position += inode_at(inode_of(description->object))->size;
    require(position <= INT64_MAX, ERROR_INVALID);
    return description->position = position;
}

/* A directory's entries are always durable. */
int64_t posix_fsync(struct process* process, const uint64_t* a) {
    struct object* object = descriptor_get(&process->descriptors, a[0], 0)->object;
    if (inode_at(inode_of(object))->kind == INODE_FILE)
        contents_sync(file_of(object));
    return 0;
}

int64_t posix_fdatasync(struct process* process, const uint64_t* a) {
    return posix_fsync(process, a);
}

int64_t posix_ftruncate(struct process* process, const uint64_t* a) {
    const struct description* description = descriptor_get(&process->descriptors, a[0], 0);
    require(description->flags & OPEN_WRITE && !device_of(description->object) && a[1] <= INT64_MAX, ERROR_INVALID);
    contents_resize(file_of(description->object), a[1]);
    return 0;
}

int64_t posix_truncate(struct process* process, const uint64_t* a) {
    char path[SYSTEM_TEXT_SIZE];
    path_from_user(process, LINUX_AT_FDCWD, a[0], path);
    require(a[1] <= INT64_MAX, ERROR_INVALID);
    contents_resize(file_open(&process->credentials, path, OPEN_WRITE, 0), a[1]);
    return 0;
}

/* The holes before the range get blocks too. */
int64_t posix_fallocate(struct process* process, const uint64_t* a) {
    struct object* object = descriptor_get(&process->descriptors, a[0], OPEN_WRITE)->object;
    require(a[1] == 0, ERRNO(EOPNOTSUPP));
    require(a[2] <= INT64_MAX && a[3] > 0 && a[3] <= INT64_MAX, ERROR_INVALID);
    require(!device_of(object), ERRNO(ENODEV));
    contents_allocate(file_of(object), a[2] + a[3]);
    return 0;
}
