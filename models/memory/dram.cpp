#include "models/memory/dram.hpp"

namespace coffer::memory {
namespace {

constexpr std::uint32_t chunk_size = 4096;

} // namespace

Dram::Dram(const sc_core::sc_module_name& name, kit::Context& context, Bytes size)
    : Device(name, context),
      cells(*this, "cells", {(size.count + chunk_size - 1) / chunk_size, chunk_size}, kit::Trust::transient) {}

Time Dram::open(std::uint64_t row, bool writing, Time time) {
    Bank& bank = (*banks_)[row % *banks];
    if (bank.row == row) {
        ++row_hits;
    } else {
        ++row_misses;
        Time closed = time;
        if (bank.row)
            closed = std::max(closed, bank.row_open + *column_time) + (bank.written ? *recovery_time : Time{}) +
                     *precharge_time;
        bank = {.row = row, .row_open = closed + *activate_time};
    }
    bank.written |= writing;
    return std::max(time, bank.row_open);
}

bool Dram::transfer(kit::Payload& payload) {
    if (!kit::accept_within(payload, cells.size()))
        return false;
    if (payload.is_write())
        cells.write(payload.get_address(), kit::data_of(payload));
    else
        cells.read(payload.get_address(), kit::data_of(payload));
    return true;
}

kit::Task Dram::serve(kit::Payload& payload, kit::Cursor& at) {
    if (!transfer(payload))
        co_return;
    const std::uint64_t first = payload.get_address(), end = first + payload.get_data_length();
    Time opened = at.now();
    for (std::uint64_t row = first / row_size->count; row * row_size->count < end; ++row)
        opened = std::max(opened, open(row, payload.is_write(), at.now()));
    co_await at.until(opened + *column_time);
}

} // namespace coffer::memory
