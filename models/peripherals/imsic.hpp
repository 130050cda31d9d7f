#pragma once

#include "firmware/abi/board.h"
#include "models/kit/registers.hpp"

namespace coffer::peripherals {

/// The pages by which messages reach the harts' interrupt files of one privilege level. The files themselves are in
/// the harts.
class Imsic : public kit::Device {
public:
    using Deliver = std::function<void(unsigned hart, std::uint32_t identity)>;

    Imsic(const sc_core::sc_module_name& name, kit::Context& context, unsigned harts, Deliver deliver)
        : Device(name, context), harts_(harts), deliver_(std::move(deliver)) {
        registers.declare(
            {{.name = "seteipnum",
              .offset = 0,
              .width = 4,
              .count = harts,
              .stride = BOARD_IMSIC_STRIDE,
              .write = [this](const auto& write) { send(write.index, write.value, write.time); },
              .help = "For each hart: makes this identity, from 1 to 255, pending in its interrupt file"}});
    }

    kit::RegisterBank registers{*this, "registers"};
    kit::Counter messages{*this, "messages", "count", "Message-signalled interrupts that reached a hart in this mode"};

    std::uint64_t size() const { return std::uint64_t{harts_} * BOARD_IMSIC_STRIDE; }

    /// A message for a hart that does not exist is lost.
    void send(unsigned hart, std::uint32_t identity, Time time) {
        if (hart < harts_)
            spawn(arrive(hart, identity, time));
    }

private:
    kit::Task arrive(unsigned hart, std::uint32_t identity, Time time) {
        co_await cursor(time).sync();
        ++messages;
        deliver_(hart, identity);
    }

    unsigned harts_;
    Deliver deliver_;
};

} // namespace coffer::peripherals
