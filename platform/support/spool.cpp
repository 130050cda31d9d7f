#include "platform/support/spool.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace coffer::support {

Spool::Spool() : descriptor_(memfd_create("spool", MFD_CLOEXEC)) {
    if (descriptor_ < 0)
        throw std::system_error(errno, std::generic_category(), "cannot hold a process's output");
}

Spool::~Spool() {
    close(descriptor_);
}

std::size_t Spool::size() const {
    struct stat status {};
    fstat(descriptor_, &status);
    return status.st_size;
}

std::string Spool::contents() const {
    const std::size_t all = size();
    std::string text(std::min<std::size_t>(all, 16 << 20), '\0');
    text.resize(
        std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), static_cast<off_t>(all - text.size())), 0));
    return text;
}

} // namespace coffer::support
