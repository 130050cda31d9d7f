#include "tests/support/stand_ins.hpp"

#include "models/kit/medium.hpp"

namespace coffer::test {

const Requester::Access& Requester::start_read(std::uint64_t address, std::size_t size) {
    return start(tlm::TLM_READ_COMMAND, address, Data(size, 0xee));
}

const Requester::Access& Requester::start_write(std::uint64_t address, ByteView data) {
    return start(tlm::TLM_WRITE_COMMAND, address, copy_of(data));
}

const Requester::Access& Requester::start(tlm::tlm_command command, std::uint64_t address, Data data) {
    Access& access = accesses_.emplace_back(Access{std::move(data)});
    spawn(carry_out(command, address, access));
    return access;
}

kit::Task Requester::carry_out(tlm::tlm_command command, std::uint64_t address, Access& access) {
    const Time began = now();
    const kit::Transaction transaction(command, address, access.data);
    kit::Cursor at = cursor();
    co_await port.transport(*transaction, at);
    co_await at.sync();
    access.status = (*transaction).get_response_status();
    access.took = now() - began;
    ended_.notify();
}

const Requester::Access& Requester::finish(const Access& access) {
    while (!access.ended())
        sc_core::wait(ended_);
    return access;
}

Data Requester::read_data(std::uint64_t address, std::size_t size) {
    const Access& access = finish(start_read(address, size));
    REQUIRE(access.status == tlm::TLM_OK_RESPONSE);
    return access.data;
}

void Requester::write_data(std::uint64_t address, ByteView data) {
    REQUIRE(finish(start_write(address, data)).status == tlm::TLM_OK_RESPONSE);
}

std::uint64_t Requester::read(std::uint64_t address, std::size_t width) {
    std::uint64_t value = 0;
    std::ranges::copy(read_data(address, width), bytes_of(value).begin());
    return value;
}

void Requester::write(std::uint64_t address, std::uint64_t value, std::size_t width) {
    write_data(address, bytes_of(value).first(width));
}

Data Requester::peek(std::uint64_t address, std::size_t size) {
    Data data(size, 0xee);
    return port.debug(*kit::Transaction::read(address, data)) ? data : Data{};
}

Memory::Memory(const sc_core::sc_module_name& name, kit::Context& context, std::size_t depth)
    : Device(name, context),
      port(*this, "port", depth,
           {.serve = std::bind_front(&Memory::serve, this), .debug = std::bind_front(&Memory::transfer, this)}) {}

Data Memory::at(std::uint64_t address, std::size_t size) const {
    Data data(size);
    cells.read(address, data);
    return data;
}

kit::Task Memory::serve(kit::Payload& payload, kit::Cursor& cursor) {
    visits.push_back({payload.get_address(), payload.get_data_length(), cursor.now()});
    co_await cursor.wait(latency(payload.get_address()));
    transfer(payload);
}

bool Memory::transfer(kit::Payload& payload) {
    return kit::transfer(payload, cells);
}

void Wire::await_high() {
    while (!high())
        sc_core::wait(changed_);
}

void Wire::drive(bool level) {
    *high_ = level;
    changed_.notify();
}

} // namespace coffer::test
