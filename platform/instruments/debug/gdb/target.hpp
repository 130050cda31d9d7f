#pragma once

#include "models/kit/units.hpp"

#include <optional>
#include <string>

namespace coffer::debug::gdb {

/// One address space, whose harts GDB sees as threads. They are numbered from zero, and the registers as in
/// registers.hpp.
class Target {
public:
    virtual ~Target() = default;

    virtual unsigned hart_count() const = 0;
    /// For `info threads`.
    virtual std::string describe(unsigned hart) const = 0;
    /// For `monitor status`.
    virtual std::string status() const = 0;

    virtual std::optional<std::uint64_t> read_register(unsigned hart, std::uint64_t number) const = 0;
    virtual bool write_register(unsigned hart, std::uint64_t number, std::uint64_t value) = 0;

    /// Returns how many bytes there were.
    virtual std::size_t read_memory(unsigned hart, std::uint64_t address, ByteSpan into) const = 0;
    virtual bool write_memory(unsigned hart, std::uint64_t address, ByteView from) = 0;
};

} // namespace coffer::debug::gdb
