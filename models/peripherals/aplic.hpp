#pragma once

#include "models/kit/line.hpp"
#include "models/peripherals/imsic.hpp"

#include <array>
#include <deque>

namespace coffer::peripherals {

/// The advanced platform-level interrupt controller, as in chapter 4 of the RISC-V Advanced Interrupt Architecture: one
/// domain for the supervisor, which turns wired interrupts into messages. All sources are delegated to it, and where
/// its messages go is wired in.
class Aplic : public kit::Device {
public:
    Aplic(const sc_core::sc_module_name& name, kit::Context& context, Imsic& imsic);

    kit::RegisterBank registers{*this, "registers"};
    std::deque<kit::LineInput> sources;

private:
    struct Source {
        aplic_source_mode mode = APLIC_INACTIVE;
        std::uint32_t target = 0;
        bool wire = false, pending = false, enabled = false;

        /// The wire, inverted for the modes in which low is active.
        bool input() const { return mode >= APLIC_RISING && wire != (mode == APLIC_FALLING || mode == APLIC_LOW); }
        bool is_level_sensitive() const { return mode >= APLIC_HIGH; }
        /// 4.7: a level-sensitive source can be pending only while its input is high.
        void set_pending() { pending = mode != APLIC_INACTIVE && (input() || !is_level_sensitive()); }
    };
    struct Volatile {
        std::array<Source, BOARD_IRQ_COUNT> sources{}; ///< The first does not exist, and stays inactive
        std::uint32_t generated = 0;
        bool enabled = false;
    };
    using Action = void (*)(Source&);

    void declare_sources();
    /// A pair of registers that act on sources: by a word of bits, and by a number.
    void declare_action(std::string_view by_bits, std::uint64_t bits_at, std::string_view by_number,
                        std::uint64_t number_at, bool (*shown)(const Source&), Action action,
                        std::string_view bits_help, std::string_view number_help);
    /// Changes a source, takes note of what that does to its input, and sends what is then due.
    void change(std::uint64_t number, const std::function<void(Source&)>& action);
    void send(std::uint32_t target);

    Imsic& imsic_;
    kit::Powered<Volatile> live_{power()};
};

} // namespace coffer::peripherals
