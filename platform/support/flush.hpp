#pragma once

#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace coffer::support {

/// Of a file or a folder. False, with errno set, if it fails.
inline bool flush_to_disk(const std::filesystem::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY);
    const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
    const int error = errno;
    close(descriptor);
    errno = error;
    return flushed;
}

} // namespace coffer::support
