#pragma once

#include <string>

namespace coffer::support {

/// A file in memory, which keeps what a child wrote even if that crashes.
class Spool {
public:
    Spool();
    ~Spool();
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;

    int descriptor() const { return descriptor_; }
    std::size_t size() const;
    void append(std::string_view text);
    std::string read(std::size_t offset, std::size_t length) const;
    /// The last 16 MiB.
    std::string contents() const;

private:
    int descriptor_;
};

} // namespace coffer::support
