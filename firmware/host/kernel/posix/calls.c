#include "firmware/host/kernel/posix/calls.h"

static int64_t (*const handlers[])(struct process*, const uint64_t*) = {
#define X(name, number) [number] = posix_##name,
    LINUX_CALLS(X)
#undef X
};

/* The rest are EIO: bus errors, damage and tampering. */
static const uint8_t errnos[FIRST_ERRNO] = {
    [ERROR_INVALID] = LINUX_EINVAL,
    [ERROR_BAD_ADDRESS] = LINUX_EFAULT,
    [ERROR_NO_MEMORY] = LINUX_ENOMEM,
    [ERROR_TOO_MANY] = LINUX_EMFILE,
    [ERROR_BAD_DESCRIPTOR] = LINUX_EBADF,
    [ERROR_DENIED] = LINUX_EACCES,
    [ERROR_NOT_FOUND] = LINUX_ENOENT,
    [ERROR_EXISTS] = LINUX_EEXIST,
    [ERROR_NOT_DIRECTORY] = LINUX_ENOTDIR,
    [ERROR_IS_DIRECTORY] = LINUX_EISDIR,
    [ERROR_NOT_EMPTY] = LINUX_ENOTEMPTY,
    [ERROR_BAD_NAME] = LINUX_ENAMETOOLONG,
    [ERROR_BUSY] = LINUX_EBUSY,
    [ERROR_TOO_LARGE] = LINUX_EFBIG,
    [ERROR_BEYOND_END] = LINUX_EFAULT,
    [ERROR_NO_SPACE] = LINUX_ENOSPC,
    [ERROR_NO_PASSPHRASE] = LINUX_ENOKEY,
    [ERROR_WRONG_PASSPHRASE] = LINUX_EKEYREJECTED,
    [ERROR_LOCKED] = LINUX_ENOKEY,
    [ERROR_NO_ROOM_FOR_KEY] = LINUX_EMFILE,
    [ERROR_NO_FILE_SYSTEM] = LINUX_ENODEV,
    [ERROR_OTHER_FORMAT] = LINUX_ENODEV,
    [ERROR_READ_ONLY] = LINUX_EROFS,
};

/* Linux has other names for some errors in some calls. */
static int errno_of(uint64_t number, int error) {
    if (error >= FIRST_ERRNO)
        return error - FIRST_ERRNO;
    switch (number) {
    case LINUX_CALL_clone:
        if (error == ERROR_TOO_MANY)
            return LINUX_EAGAIN;
        break;
    case LINUX_CALL_madvise:
    case LINUX_CALL_mprotect:
    case LINUX_CALL_msync:
        if (error == ERROR_BAD_ADDRESS)
            return LINUX_ENOMEM;
        break;
    case LINUX_CALL_fchmod:
    case LINUX_CALL_fchmodat:
    case LINUX_CALL_fchown:
    case LINUX_CALL_fchownat:
        if (error == ERROR_DENIED)
            return LINUX_EPERM;
        break;
    default:
        break;
    }
    return errnos[error] ? errnos[error] : LINUX_EIO;
}

struct call {
    uint64_t number;
    const uint64_t* arguments;
    int64_t result;
};

static void make_call(void* under_way) {
    struct call* call = under_way;
    require(call->number < sizeof handlers / sizeof *handlers && handlers[call->number], ERRNO(ENOSYS));
    call->result = handlers[call->number](this_process(), call->arguments);
}

int64_t posix_call(uint64_t number, const uint64_t* arguments) {
    struct call call = {number, arguments, 0};
    const int error = attempt(make_call, &call);
    return error ? -errno_of(number, error) : call.result;
}
