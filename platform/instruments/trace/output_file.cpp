#include "platform/instruments/trace/output_file.hpp"

#include "models/kit/error.hpp"

#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace coffer::instruments::trace {
namespace {

constexpr std::size_t buffer_size = 64 << 10;

[[noreturn]] void refuse(const std::string& path, int error) {
    throw kit::InputError("--trace {}: cannot be written: {}", path, std::strerror(error));
}

} // namespace

OutputFile::OutputFile(std::string path, std::string trailer)
    : path_(std::move(path)), trailer_(std::move(trailer)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0)
        refuse(path_, errno);
}

OutputFile::~OutputFile() {
    close(descriptor_);
}

/// The first record is the file's header, without which it is not valid.
void OutputFile::commit() {
    if (buffer_.size() >= buffer_size || size_ == 0)
        flush();
}

void OutputFile::finish() {
    flush();
    if (error_ != 0)
        refuse(path_, error_);
}

bool OutputFile::put(std::string_view bytes) const {
    errno = ENOSPC; // A short write sets none.
    return pwrite(descriptor_, bytes.data(), bytes.size(), size_) == std::ssize(bytes);
}

/// When the disk is full, the file goes back to what it was.
void OutputFile::flush() {
    const std::int64_t length = std::ssize(buffer_);
    if (error_ == 0 && put(buffer_ += trailer_)) {
        size_ += length;
    } else if (error_ == 0) {
        error_ = errno;
        if (ftruncate(descriptor_, size_) == 0)
            put(trailer_);
    }
    buffer_.clear();
}

} // namespace coffer::instruments::trace
