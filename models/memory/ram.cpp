#include "models/memory/ram.hpp"

#include <cstring>
#include <sys/mman.h>

namespace coffer::memory {

Ram::Ram(const sc_core::sc_module_name& name, kit::Context& context, Bytes size, Hertz usual_rate)
    : Device(name, context),
      rate(*this, "rate", usual_rate, {1_MHz, 100'000_MHz}, "Transfers per second on the 64-bit data bus") {
    void* cells = mmap(nullptr, size.count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cells == MAP_FAILED)
        throw kit::InputError(
            "{} needs {} of address space, which this process may not have; make the machine smaller, "
            "or raise `ulimit -v`",
            this->name(), kit::to_text(size));
    madvise(cells, size.count, MADV_NOHUGEPAGE); // Huge pages would undo the sparseness.
    cells_ = {static_cast<std::uint8_t*>(cells), size.count};
}

Ram::~Ram() {
    munmap(cells_.data(), cells_.size());
}

void Ram::power_off() {
    madvise(cells_.data(), cells_.size(), MADV_DONTNEED);
}

kit::Task Ram::serve(kit::Payload& payload, kit::Cursor& at) {
    const Time burst = rate->duration_of((payload.get_data_length() + bus_bytes - 1) / bus_bytes);
    co_await at.until(data_bus_->book(at.now() + *latency, burst));
    transfer(payload);
}

bool Ram::transfer(kit::Payload& payload) {
    if (!kit::accept_within(payload, size()))
        return false;
    const ByteSpan data = kit::data_of(payload);
    if (payload.is_write())
        std::memcpy(&cells_[payload.get_address()], data.data(), data.size());
    else
        std::memcpy(data.data(), &cells_[payload.get_address()], data.size());
    payload.set_dmi_allowed(true);
    return true;
}

bool Ram::direct(kit::Payload&, tlm::tlm_dmi& region) {
    region.set_dmi_ptr(cells_.data());
    region.set_start_address(0);
    region.set_end_address(size() - 1);
    region.allow_read_write();
    return true;
}

} // namespace coffer::memory
