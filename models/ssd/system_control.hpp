#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/line.hpp"
#include "models/kit/registers.hpp"

#include <deque>

namespace coffer::ssd {

/// The queue of events through which all the hardware talks to the core, the drive's factory configuration, and the
/// port through which the firmware logs.
class SystemControl : public kit::Device {
public:
    SystemControl(const sc_core::sc_module_name& name, kit::Context& context, const ssd_config& config);

    kit::RegisterBank registers{*this, "registers"};
    kit::LineOutput interrupt{*this, "interrupt"};

    /// Given each line of the firmware's log, and the time at which it ended.
    std::function<void(Time, std::string_view)> on_log = [](Time, std::string_view) {};
    /// The last few lines since the power came on, oldest first.
    const std::deque<std::string>& last_logged() const { return live_->logged; }

    void post(ssd_event_kind kind, std::uint8_t detail, std::uint64_t value);
    /// Notices merge, so that a host cannot flood the queue with them.
    void notice(std::uint32_t notices);

    /// Keeps a place in the queue for a job's event. If the firmware has overrun the queue, the run fails.
    bool reserve_for_job();

private:
    static constexpr std::size_t most_jobs = 1024, lines_kept = 3;

    struct Volatile {
        std::deque<std::uint64_t> events;
        std::uint32_t notices = 0;
        std::size_t jobs = 0;
        std::string line;
        std::deque<std::string> logged;
    };

    std::uint64_t take();
    void log(const kit::RegisterWrite& write);

    ssd_config config_;
    kit::Powered<Volatile> live_{power()};
};

} // namespace coffer::ssd
