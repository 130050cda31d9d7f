#pragma once

#include "platform/cli/options.hpp"
#include "platform/cli/runs/simulation.hpp"
#include "platform/machines/catalog.hpp"

#include <set>

namespace coffer::cli {

/// Turns platforms' names into setups, and checks every setting against the machines that it is for before any runs.
class Selection {
public:
    explicit Selection(const Options& options) : options_(options) {}

    /// What a scenario or a command would have, were there no options.
    struct Wishes {
        Words platforms;
        kit::Settings settings;
        kit::Settings point; ///< Of its own sweep
        std::string origin;  ///< For messages
        bool fast_forwards = false;
    };
    struct Chosen {
        bench::Setup setup;
        const Survey* survey;
        kit::Settings point; ///< Of both sweeps
        Words notes;
        kit::Settings variables; ///< Of the environment, that its platform's files name
    };
    /// The platforms of -p, or else that of the saved state, or else those wished for, or else all. --set and the
    /// points of sweeps override the saved state's geometry, which overrides the wishes, and those the platform's own
    /// settings.
    std::vector<Chosen> choose(const Wishes& wishes, const kit::Settings& point = {});
    /// Lets the options name this parameter even if no chosen platform has it.
    void allow(const std::string& parameter) { known_[parameter]; }

    /// Throws InputError for a name in --set or --sweep, or a drive's firmware, that suits no platform chosen so far.
    void finish() const;

    /// `command` is the whole one, less what is particular to other scenarios. `own_axes` are those that it sweeps.
    static Job job_for(const Chosen& chosen, Command command, report::Result blank, const Words& own_axes = {});
    /// Of a command that is about one file.
    Job job_for(const Chosen& chosen, const std::string& file, const std::string& name) const;

private:
    const Survey& surveyed(const bench::Setup& setup);
    bench::Setup setup_for(const machines::Platform& platform, const Wishes& wishes, const kit::Settings& point) const;
    Chosen checked(const machines::Platform& platform, const Wishes& wishes, const kit::Settings& point);
    /// Throws InputError, with its place, if the platform has a mistake of its own, whatever else is set.
    void require_sound(const machines::Platform& platform);

    const Options& options_;
    std::map<std::tuple<std::string, kit::Settings, bool, std::string>, Survey> surveys_;
    std::set<std::string> platforms_;
    kit::Settings known_;         ///< Their parameters
    std::set<std::string> sound_; ///< The platforms whose definitions have been checked
};

/// The values of --sweep that choose just this point.
Words as_options(const kit::Settings& point);

} // namespace coffer::cli
