#include "models/memory/dram.hpp"

namespace coffer::memory {

Dram::Dram(const sc_core::sc_module_name& name, kit::Context& context, Bytes size)
    : Device(name, context), cells_(*this, size) {}

kit::Task Dram::serve(kit::Payload& payload, kit::Cursor& at) {
    const std::uint64_t row = payload.get_address() / row_size->count;
    Bank& bank = (*banks_)[row % *banks];
    if (bank.row == row) {
        ++row_hits;
    } else {
        ++row_misses;
        Time closed = at.now();
        if (bank.row)
            closed = std::max(closed, bank.row_open + *column_time) + (bank.written ? *recovery_time : Time{}) +
                     *precharge_time;
        bank = {.row = row, .row_open = closed + *activate_time};
    }
    bank.written |= payload.is_write();
    cells_.transfer(payload);
    co_await at.until(std::max(at.now(), bank.row_open) + *column_time);
}

} // namespace coffer::memory
