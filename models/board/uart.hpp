#pragma once

#include "models/kit/line.hpp"
#include "models/kit/registers.hpp"

#include <deque>

namespace coffer::board {

/// A 16550 with an infinitely fast line: the transmitter is always empty, and the receiver never overruns.
class Uart : public kit::Device {
public:
    Uart(const sc_core::sc_module_name& name, kit::Context& context);

    kit::RegisterBank registers{*this, "registers"};
    kit::LineOutput interrupt{*this, "interrupt"};

    std::function<void(char)> transmit = [](char) {};
    void receive(std::string_view text);
    /// Whether software, since this was last asked, has shown that it waits for input.
    bool is_listening();

private:
    struct Volatile {
        std::deque<char> received;
        std::uint8_t enabled = 0, line_control = 0, modem_control = 0, scratch = 0;
        std::uint8_t divisor_low = 0, divisor_high = 0;
        std::int64_t spare_polls = 0; ///< Reads of the line status beyond one for each character sent
        bool fifos = false;
        bool emptied = false; ///< The transmitter's interrupt is due
    };

    bool has_unread() const { return !live_->received.empty(); }
    bool divisor_selected() const;
    bool loops_back() const;
    std::uint8_t line_status();
    std::uint8_t modem_status() const;
    std::uint8_t read_data();
    void write_data(std::uint8_t value);
    void write_enables(std::uint8_t value);
    std::uint8_t cause() const;
    std::uint8_t identify();
    void update();

    kit::Powered<Volatile> live_{power()};
};

} // namespace coffer::board
