#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace coffer::bench {
class Bench;
struct Setup;
} // namespace coffer::bench

namespace coffer::instruments {

/// Something that the command line attaches to runs, such as a debugger or a tracer. It is made in the command's own
/// process, and each run has a copy of it in its own.
class Instrument {
public:
    /// One of the command's runs.
    struct Run {
        std::size_t number, count; ///< From zero, and of how many
        std::string scenario, platform;
    };

    virtual ~Instrument() = default;

    /// Told of each run's machine, before `expect`.
    virtual void preview(const bench::Setup& /*setup*/) {}
    /// Before any run starts. Throws InputError if it cannot serve so many.
    virtual void expect(std::size_t /*runs*/) {}
    /// Whether runs must go one at a time, with no limit on their time.
    virtual bool is_interactive() const { return false; }

    /// In a run's process, while SystemC still elaborates and the power is off.
    virtual void attach(bench::Bench& bench, const Run& run) = 0;
    /// In that process, when the run has ended, passed or not. It then exits without running destructors. A copy that
    /// `power.explore` forks does not come here.
    virtual void detach(bench::Bench& /*bench*/) {}
    /// After every instrument's `detach`: the exit status that this run alone would give.
    virtual void ended(int /*status*/) {}

    /// After all runs.
    virtual void conclude() {}
};

using Instruments = std::vector<std::shared_ptr<Instrument>>;

/// How the command line asks for an instrument.
struct Kind {
    struct Option {
        const char *name, *value, *help; ///< Without a `value`, it is a switch
        bool is_output = false;          ///< It names a file, which is checked like the other outputs
    };
    using Given = std::map<std::string, std::string>;

    std::vector<Option> options;
    /// Called if any of them is given. Throws InputError.
    std::shared_ptr<Instrument> (*make)(const Given& given);
};

const std::vector<Kind>& kinds();

} // namespace coffer::instruments
