#pragma once

#include "models/memory/layout.hpp"

namespace coffer::memory {

/// Names a file's key: FsEncr's 18-bit group ID and 14-bit file ID, as one number. Zero is no file.
using Handle = std::uint32_t;

/// A page's memory encryption counter block (MECB) and, if it is a file's, its file encryption counter block (FECB).
///
/// The top bit of the MECB's major counter says whether it is, so other pages never need their FECB. That has the
/// handle and a 32-bit major counter in its first word. The minor counters of the two blocks advance together.
struct PageCounters {
    crypto::SplitCounters memory, file;

    bool is_file() const { return (memory.block[0] & file_flag) != 0; }
    Handle handle() const { return is_file() ? file.block[0] >> 32 : 0; }

    void set_minor(unsigned line, std::uint64_t minor) {
        memory.set(line, {memory.block[0], minor});
        if (is_file())
            file.set(line, {file.block[0], minor});
    }

    /// Under the next major counters, with every minor at zero. No major goes back, so no pad is used again.
    PageCounters renewed_for(Handle owner) const {
        PageCounters next = *this;
        next.memory.set(0, {((memory.block[0] + 1) & ~file_flag) | (owner != 0 ? file_flag : 0), 0});
        next.file.block = {std::uint64_t{owner} << 32 | static_cast<std::uint32_t>(file.block[0] + 1)};
        return next;
    }

private:
    static constexpr std::uint64_t file_flag = std::uint64_t{1} << 63;
};

} // namespace coffer::memory
