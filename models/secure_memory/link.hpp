#pragma once

#include "models/kit/initiator_port.hpp"
#include "models/kit/reservation_table.hpp"
#include "models/secure_memory/traffic.hpp"

namespace coffer::memory {

/// Marks a transaction as a message to the logic on a module, where others are for its media.
struct Message : kit::Extension<Message> {
    /// `kind` is an enumerator of the protocol that the two ends share.
    Message(auto kind, ByteSpan carried) : code(static_cast<unsigned>(kind)), sideband(carried) {}

    template <typename Kind>
    Kind kind() const {
        return static_cast<Kind>(code);
    }

    unsigned code;
    /// The bytes that travel the other way from the transaction's data: a read's challenge, or a write's
    /// acknowledgement.
    ByteSpan sideband;
};

/// The memory bus: for each module, one wire down and one up. It is outside the chip, so an attacker can tap it.
class Link : public kit::Device {
public:
    struct Defaults {
        Time latency;
        Bytes write_rate, read_rate;
        std::size_t contents;       ///< How many kinds of Content it carries
        const char* tap = "memory"; ///< What a scenario calls it
    };

    Link(const sc_core::sc_module_name& name, kit::Context& context, const Layout& layout, const Defaults& defaults);

    std::deque<kit::InitiatorPort> modules;

    kit::Delay latency;
    kit::Param<Bytes> write_rate, read_rate;
    kit::Number credits{
        *this, "credits", 8, {1, most_credits}, "Writes that may be outstanding on the memory bus to each module"};
    static constexpr std::size_t most_credits = 64;

    /// A write that is dropped here is lost without the controller being told, and what that waits for reads as ones,
    /// as a floating bus does.
    kit::Tap tap;

    const Layout& layout() const { return layout_; }

    /// The data are whole blocks, of which the last `mac_blocks` count as MACs. Those of a message's read may end in a
    /// tag, or be no more than that.
    kit::Task read(std::uint64_t address, ByteSpan into, kit::Cursor& at, Message* message = nullptr);
    kit::Task write(std::uint64_t address, ByteView from, kit::Cursor& at, Message* message = nullptr,
                    std::size_t mac_blocks = 0);
    bool debug(tlm::tlm_command command, std::uint64_t address, ByteSpan bytes);

private:
    struct Wires {
        kit::ReservationTable down, up;
        kit::Places credits;
    };

    /// Shows the probe a copy of what is sent, and points `bytes` at it. False if it does not arrive.
    bool send_down(std::uint64_t address, ByteView& bytes, std::vector<std::uint8_t>& copy) const;
    void send_up(unsigned module, std::uint64_t address, ByteSpan bytes, bool answered, kit::Cursor& at);

    Layout layout_;
    Traffic traffic_;
    kit::Counter protocol_bytes_{*this, "protocol_bytes", "bytes",
                                 "Bytes of nonces, tags and acknowledgements on the memory bus"};
    kit::TimeCounter busy_{*this, "busy_ns",
                           "Time for which the memory bus was busy, summed over modules and directions"};
    kit::Probe transfers_{*this, "transfers"};
    kit::Powered<std::vector<Wires>> wires_;
};

} // namespace coffer::memory
