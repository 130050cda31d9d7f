#pragma once

#include "models/kit/initiator_port.hpp"
#include "models/kit/line.hpp"
#include "models/kit/sparse_store.hpp"
#include "models/kit/target_port.hpp"
#include "tests/support/simulation.hpp"

#include <deque>

namespace coffer::test {

/// Stands in for a core: it makes the accesses that a test's body asks for.
class Requester : public kit::Device {
public:
    struct Access {
        Data data;
        tlm::tlm_response_status status = tlm::TLM_INCOMPLETE_RESPONSE; ///< Until it has ended
        Time took{};

        bool ended() const { return status != tlm::TLM_INCOMPLETE_RESPONSE; }
    };

    Requester(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {}

    kit::InitiatorPort port{*this, "port"};

    const Access& start_read(std::uint64_t address, std::size_t size);
    const Access& start_write(std::uint64_t address, ByteView data);
    const Access& finish(const Access& access);

    /// These wait for the response, which must be a success.
    Data read_data(std::uint64_t address, std::size_t size);
    void write_data(std::uint64_t address, ByteView data);
    std::uint64_t read(std::uint64_t address, std::size_t width = 8);
    void write(std::uint64_t address, std::uint64_t value, std::size_t width = 8);

    /// By debug transport. Empty if that is refused.
    Data peek(std::uint64_t address, std::size_t size);

private:
    const Access& start(tlm::tlm_command command, std::uint64_t address, Data data);
    kit::Task carry_out(tlm::tlm_command command, std::uint64_t address, Access& access);

    std::deque<Access> accesses_;
    sc_core::sc_event ended_;
};

/// Stands in for any target: 1 MiB of bytes that take no time unless the test says so, and a log of who came.
class Memory : public kit::Device {
public:
    struct Visit {
        std::uint64_t address;
        std::size_t size;
        Time time;
    };

    Memory(const sc_core::sc_module_name& name, kit::Context& context, std::size_t depth = 16);

    kit::TargetPort port;
    kit::SparseStore cells{{256, 4096}};
    std::function<Time(std::uint64_t address)> latency = [](std::uint64_t) { return Time{}; };
    std::vector<Visit> visits;

    Data at(std::uint64_t address, std::size_t size) const;

private:
    kit::Task serve(kit::Payload& payload, kit::Cursor& cursor);
    bool transfer(kit::Payload& payload);
};

/// The far end of an interrupt line.
class Wire : public kit::LineInterface {
public:
    Wire(kit::LineOutput& from, kit::Power& power) : high_(power) { from.bind(*this); }

    bool high() const { return *high_; }
    void await_high();

private:
    void drive(bool level) override;

    kit::Powered<bool> high_;
    sc_core::sc_event changed_;
};

} // namespace coffer::test
