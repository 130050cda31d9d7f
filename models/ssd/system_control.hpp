#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/line.hpp"
#include "models/kit/registers.hpp"

#include <deque>

namespace coffer::ssd {

/// The queues of events through which the hardware talks to the cores and they to one another, the drive's factory
/// configuration, and the port through which the firmware logs.
class SystemControl : public kit::Device {
public:
    SystemControl(const sc_core::sc_module_name& name, kit::Context& context, unsigned cores);

    ssd_config config{};

    kit::RegisterBank registers{*this, "registers"};
    std::deque<kit::LineOutput> interrupts; ///< For each core

    /// Given each line of the firmware's log, and the time at which it ended.
    std::function<void(Time, std::string_view)> on_log = [](Time, std::string_view) {};
    /// The last few lines since the power came on, oldest first.
    const std::deque<std::string>& last_logged() const { return live_->logged; }

    /// What is for a core that is not there goes to core 0.
    void post(ssd_event_kind kind, std::uint8_t detail, std::uint64_t value, kit::Flow flow = 0, unsigned core = 0);
    /// Notices merge, so that a host cannot flood the queue with them.
    void notice(std::uint32_t notices);

    /// Keeps a place in the queues for a job's event or a signal. If the firmware has overrun them, the run fails.
    bool reserve_place();
    /// The flow of the command that the firmware says a job is for. `owner` is its slot plus one, or zero for none.
    kit::Flow flow_for(std::uint64_t owner) const {
        return owner - 1 < SSD_MAX_COMMAND_SLOTS ? live_->commands[owner - 1] : 0;
    }

private:
    static constexpr std::size_t places_per_core = 1024, lines_kept = 3;

    struct Event {
        std::uint64_t bits;
        kit::Ticket ticket;
    };
    struct Volatile {
        std::array<std::deque<Event>, SSD_MAX_CORES> events;
        std::array<kit::Flow, SSD_MAX_COMMAND_SLOTS> commands{};
        std::uint32_t notices = 0;
        std::size_t reserved = 0;
        std::string line;
        std::deque<std::string> logged;
    };

    void declare_configuration();
    std::uint64_t take(unsigned core);
    kit::Task signal(kit::RegisterWrite write);
    void log(const kit::RegisterWrite& write);

    kit::Probe events_{*this, "events"};
    kit::Powered<Volatile> live_{power()};
};

} // namespace coffer::ssd
