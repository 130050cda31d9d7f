#pragma once

#include "models/kit/exposure.hpp"
#include "models/kit/parameter.hpp"
#include "models/kit/power.hpp"
#include "models/kit/random.hpp"

namespace coffer::kit {

class RegisterFile;
struct BusPlan;

/// What all the models of one machine share.
class Context : public sc_core::sc_module, public Scope {
public:
    Context(const sc_core::sc_module_name& name, Registry& registry, Timing style, std::uint64_t seed)
        : sc_module(name), Scope(registry, basename()), timing(style), random(seed) {}

    /// It may go from loose to approximate at an instant when the scheduler has no task.
    Timing timing;
    Param<Time> quantum{*this,
                        "quantum",
                        default_quantum(),
                        {10ns, 10ms},
                        "How far a core may run ahead of the simulation (default: 10us in lt, 1us in at)"};
    Number translate_after{*this,
                           "translate_after",
                           64,
                           {0, 255},
                           "Times that a block of code is interpreted before it is translated; 0 translates nothing"};
    Flag check_protocol{*this, "check_protocol", false, "Checks the TLM-2.0 base protocol at every socket"};

    Scheduler scheduler{"scheduler"};
    Power power{"power", scheduler};
    Random random;
    Exposure exposed;
    std::vector<const RegisterFile*> register_files;
    Tracing tracing;
    /// What the caches, tables and memories of the schemes of protection take on trusted chips. Each adds its own.
    std::uint64_t protection_bytes = 0;

    /// May change what a bus connects, just before it is built.
    std::function<void(std::string_view bus, BusPlan&)> arrange_bus = [](std::string_view, BusPlan&) {};

    /// Reports that the run cannot go on: a core has locked up, or a model broke the protocol.
    std::function<void(std::string)> fault = [](const std::string& message) {
        SC_REPORT_ERROR("/coffer/fault", message.c_str());
    };

    /// Reports that a check of the hardware's has failed, because of what the named medium held.
    std::function<void(std::string_view medium, const std::string& report)> alarm =
        [](std::string_view, const std::string& report) { SC_REPORT_WARNING("/coffer/alarm", report.c_str()); };

    /// `quantum` if that was set, or else the default for the timing that is in force.
    Time current_quantum() const {
        return registry().settings.contains(qualified("quantum")) ? *quantum : default_quantum();
    }

    /// Throws InputError for a setting that no model has taken.
    void require_settings_taken() const;
    /// An object's name within the machine, wherever in a design that lies: what follows the name of this one's parent.
    std::string path_of(const sc_core::sc_object& object) const;

private:
    Time default_quantum() const { return timing == Timing::loose ? 10us : 1us; }
    void end_of_elaboration() override { require_settings_taken(); }
};

} // namespace coffer::kit
