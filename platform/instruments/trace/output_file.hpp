#pragma once

#include <cstdint>
#include <string>

namespace coffer::instruments::trace {

/// A file that grows by whole records, and always ends in its trailer. So what a crash or an interrupt leaves can be
/// read. It keeps a buffer of its own, which a forked copy of the process does not flush.
class OutputFile {
public:
    /// Throws InputError if it cannot be made.
    OutputFile(std::string path, std::string trailer);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// For the next record. Once that is whole, call `commit`.
    std::string& text() { return buffer_; }
    void commit();
    /// Throws InputError if this write, or any before it, has failed.
    void finish();

private:
    void flush();
    bool put(std::string_view bytes) const;

    std::string path_, trailer_, buffer_;
    int descriptor_, error_ = 0;
    std::int64_t size_ = 0; ///< Without the trailer
};

} // namespace coffer::instruments::trace
