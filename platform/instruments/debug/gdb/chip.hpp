#pragma once

#include "platform/instruments/debug/gdb/target.hpp"
#include "platform/machines/machine.hpp"

namespace coffer::debug::gdb {

/// The host, or a drive's controller, as GDB's target.
class Chip : public Target {
public:
    Chip(machines::Machine& machine, std::vector<cpu::Hart*> own) : harts(std::move(own)), machine_(machine) {}

    const std::vector<cpu::Hart*> harts;

private:
    unsigned hart_count() const override { return harts.size(); }
    std::string describe(unsigned hart) const override;
    std::string status() const override;
    std::optional<std::uint64_t> read_register(unsigned hart, std::uint64_t number) const override;
    bool write_register(unsigned hart, std::uint64_t number, std::uint64_t value) override;
    std::size_t read_memory(unsigned hart, std::uint64_t address, ByteSpan into) const override;
    bool write_memory(unsigned hart, std::uint64_t address, ByteView from) override;

    cpu::Snapshot snapshot(unsigned hart) const { return harts[hart]->core().snapshot(); }

    machines::Machine& machine_;
};

} // namespace coffer::debug::gdb
