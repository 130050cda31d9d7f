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

void Spool::append(std::string_view text) {
    for (ssize_t length = 0; !text.empty(); text.remove_prefix(length))
        if (length = write(descriptor_, text.data(), text.size()); length < 0)
            throw std::system_error(errno, std::generic_category(), "cannot hold the results");
}

std::string Spool::read(std::size_t offset, std::size_t length) const {
    std::string text(length, '\0');
    text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), length, static_cast<off_t>(offset)), 0));
    return text;
}

std::string Spool::contents() const {
    const std::size_t all = size(), length = std::min<std::size_t>(all, 16 << 20);
    return read(all - length, length);
}

} // namespace coffer::support
