#pragma once

#include "platform/bench/attacks/attacker.hpp"
#include "platform/bench/attacks/faults.hpp"
#include "platform/bench/drivers/disk.hpp"
#include "platform/bench/drivers/file_engine.hpp"
#include "platform/bench/drivers/kernel.hpp"
#include "platform/bench/drivers/owner.hpp"
#include "platform/bench/drivers/pmem.hpp"
#include "platform/bench/guest/debian.hpp"
#include "platform/bench/power/power_control.hpp"
#include "platform/bench/scoreboards/chip_monitor.hpp"
#include "platform/bench/setup.hpp"

namespace coffer::bench {

/// A machine, and all that stands around it to drive and check it.
class Bench {
public:
    explicit Bench(const Setup& given);

    const Setup& setup;
    machines::Machine machine;
    Supervisor supervisor{machine};
    Measurement measurement{machine};
    Marks marks{setup, machine, supervisor, measurement};
    Findings findings;
    Agent agent{machine, supervisor, findings};
    ChipMonitor chip;
    Disk disk{agent, supervisor, measurement, findings, machine.context.random};
    std::optional<Pmem> pmem;
    std::optional<Kernel> kernel; ///< Only with persistent memory
    PowerControl power{machine, supervisor, agent, measurement};
    Guest guest{machine, supervisor, agent, power, measurement, findings};
    Debian debian{machine, supervisor, guest, measurement, marks};
    FileEngine file_engine{machine, supervisor, agent};
    Owner owner{machine, agent};
    Attacker attacker{machine, supervisor, agent};
    Faults faults{machine, supervisor, agent, attacker, findings};

    bool opened_tampered = false; ///< The saved state was edited from outside, or attacked in an earlier run

    struct Explorations {
        struct Failure {
            CutAddress cut;
            std::string message;
        };
        std::uint64_t begun = 0;
        bool in_copy = false, has_replayed = false;
        std::optional<Failure> failure; ///< The latest
    } explorations;

    /// Opens the saved state if there is one, simulates `body`, and, unless that throws or the scoreboard objects,
    /// saves the state as a cut leaves it. The statistics stay as `body` left them.
    void run(const std::function<void()>& body);
    /// Saves the state of a machine whose power is off. The scoreboard forgets what it had in doubt.
    void save(const std::filesystem::path& folder);

    /// Cuts the power, and puts the drives and the modules in a machine that has another chip and another owner.
    void transplant();

    /// Throws Failure if a model has reported a fault, or the scoreboard has a finding that no attack explains.
    void require_clean() const;

private:
    cpu::ElfImage boot_rom_, ssd_firmware_;
};

} // namespace coffer::bench
