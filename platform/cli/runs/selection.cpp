#include "platform/cli/runs/selection.hpp"

#include "models/kit/spelling.hpp"
#include "platform/machines/capabilities.hpp"
#include "platform/support/lists.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace coffer::cli {
namespace {

void require_known(const kit::Settings& settings, const kit::Settings& parameters, const std::string& origin) {
    for (const auto& [name, value] : settings)
        if (!parameters.contains(name))
            throw kit::InputError("{}: no selected platform has a parameter '{}'; did you mean '{}'?", origin, name,
                                  kit::nearest_key(name, parameters));
}

kit::Settings overlaid(kit::Settings top, const kit::Settings& below) {
    top.insert(below.begin(), below.end());
    return top;
}

Words notes_on_geometry(const kit::Settings& saved, const kit::Settings& overridden, const kit::Settings& given) {
    Words notes;
    for (const auto& [name, value] : saved)
        if (const auto other = overridden.find(name);
            other != overridden.end() && other->second != value && !given.contains(name))
            notes.push_back(
                fmt::format("the saved machine has {}={}, which is used in place of {}", name, value, other->second));
    return notes;
}

/// The warm-up has the values that it would have without the sweep. So a run's result is the same whether it shares its
/// warm-up or is made alone.
void put_off_swept_delays(Selection::Chosen& chosen, const kit::Settings& unswept) {
    for (const auto& [name, value] : support::Sweep::settings_at(chosen.point)) {
        if (std::ranges::count(chosen.survey->delays, name) == 0)
            continue;
        chosen.setup.swept_delays.insert(chosen.setup.settings.extract(name));
        if (unswept.contains(name))
            chosen.setup.settings[name] = unswept.at(name);
    }
}

} // namespace

const Survey& Selection::surveyed(const bench::Setup& setup) {
    const std::tuple key{setup.platform, setup.settings, setup.approximately_timed, setup.ssd_firmware};
    const auto known = surveys_.find(key);
    return known != surveys_.end() ? known->second : surveys_[key] = survey(setup);
}

/// A platform from a file answers only for the settings that it gives itself, as it may inherit some that no longer
/// apply.
void Selection::require_sound(const machines::Platform& platform) {
    const bool has_place = platform.origin && !platform.origin->place.empty();
    if (has_place)
        for (const std::string& parent : platform.origin->parents)
            if (sound_.insert(parent).second)
                require_sound(machines::catalog().find(parent));
    try {
        bench::Setup setup{platform.name, platform.parts, platform.settings};
        if (has_place && !platform.ssd_firmware.empty() && !options_.gives_firmware())
            setup.ssd_firmware = platform.ssd_firmware;
        const kit::Settings parameters = surveyed(setup).parameters.unpack();
        for (const auto& [name, value] : platform.origin ? platform.origin->settings : platform.settings)
            if (!parameters.contains(name))
                throw kit::InputError("the platform {} sets '{}', which none of its models has; did you mean '{}'?",
                                      platform.name, name, kit::nearest_key(name, parameters));
    } catch (const kit::InputError& error) {
        throw kit::InputError("{}{}", has_place ? platform.origin->place + ": " : "", error.what());
    }
}

bench::Setup Selection::setup_for(const machines::Platform& platform, const Wishes& wishes,
                                  const kit::Settings& point) const {
    bench::Setup setup = options_.setup_at(point);
    setup.platform = platform.name;
    setup.parts = platform.parts;
    setup.fast_forwards |= wishes.fast_forwards;
    if (!platform.ssd_firmware.empty() && !options_.gives_firmware())
        setup.ssd_firmware = platform.ssd_firmware;
    setup.settings.merge(support::Sweep::settings_at(wishes.point));
    if (options_.saved && options_.saved->platform == platform.name)
        setup.settings = overlaid(std::move(setup.settings), options_.saved->geometry);
    setup.settings = overlaid(overlaid(std::move(setup.settings), wishes.settings), platform.settings);
    return setup;
}

Selection::Chosen Selection::checked(const machines::Platform& platform, const Wishes& wishes,
                                     const kit::Settings& point) {
    Chosen chosen{setup_for(platform, wishes, point), nullptr, overlaid(point, wishes.point)};
    if (platform.origin && sound_.insert(platform.name).second)
        require_sound(platform);
    chosen.survey = &surveyed(chosen.setup);
    if (chosen.setup.fast_forwards)
        put_off_swept_delays(chosen, overlaid(wishes.settings, platform.settings));
    // Other settings may have taken one of its parameters away, so what counts is the platform as it is defined.
    if (!platform.origin && sound_.insert(platform.name).second) {
        const kit::Settings found = chosen.survey->parameters.unpack();
        if (!std::ranges::all_of(platform.settings, [&](const auto& setting) { return found.contains(setting.first); }))
            require_sound(platform);
    }
    if (platform.origin)
        chosen.variables = own_variables_named_in(platform.origin->sources);
    if (options_.saved && options_.saved->platform == platform.name)
        chosen.notes =
            notes_on_geometry(options_.saved->geometry,
                              overlaid(wishes.settings, platform.origin ? platform.origin->settings : kit::Settings{}),
                              options_.setup_at(point).settings);
    return chosen;
}

std::vector<Selection::Chosen> Selection::choose(const Wishes& wishes, const kit::Settings& point) {
    const machines::Catalog& catalog = machines::catalog();
    const kit::Settings settings = overlaid(support::Sweep::settings_at(wishes.point), wishes.settings);
    const bench::Setup given = options_.setup_at(point);
    const Words written_for = wishes.platforms.empty() ? catalog.names_with({}) : wishes.platforms;
    Words names = options_.platforms;
    if (names.empty())
        names = options_.saved ? Words{options_.saved->platform} : written_for;

    std::vector<Chosen> chosen;
    kit::Settings parameters;
    try {
        for (const std::string& name : names) {
            chosen.push_back(checked(catalog.find(name), wishes, point));
            parameters = overlaid(std::move(parameters), chosen.back().survey->parameters.unpack());
            platforms_.insert(name);
        }
        known_ = overlaid(std::move(known_), parameters);
        // A scenario's settings are written for its own platforms, whichever -p picks.
        const auto is_known = [&](const auto& setting) { return parameters.contains(setting.first); };
        for (const std::string& name : written_for)
            if (!std::ranges::all_of(settings, is_known))
                parameters = overlaid(std::move(parameters),
                                      surveyed(setup_for(catalog.find(name), wishes, point)).parameters.unpack());
    } catch (const kit::InputError& error) {
        const std::string_view message = error.what();
        const auto blames = [&](const auto& setting) {
            return message.starts_with(setting.first + ':') && !given.settings.contains(setting.first);
        };
        throw kit::InputError("{}{}", std::ranges::any_of(settings, blames) ? wishes.origin + ": " : "", message);
    }
    require_known(settings, parameters, wishes.origin);
    if (options_.setup.saves_state && platforms_.size() > 1)
        throw kit::InputError("{}: a state folder holds one machine; choose its platform with -p",
                              options_.setup.state.string());
    return chosen;
}

void Selection::finish() const {
    require_known(options_.setup.settings, known_, "--set");
    kit::Settings sweepable = known_;
    for (const std::string_view option : swept_options)
        sweepable.emplace(option, "");
    require_known(options_.setup_at(options_.sweep.points().front()).settings, sweepable, "--sweep");
    const auto has_drive = [](const std::string& name) { return machines::catalog().find(name).parts.drive; };
    if (options_.gives_firmware() && std::ranges::none_of(platforms_, has_drive))
        throw kit::InputError("--ssd-firmware: no selected platform has a drive; leave it out, or choose one with -p");
}

Job Selection::job_for(const Chosen& chosen, Command command, report::Result blank, const Words& own_axes) {
    const machines::Platform& platform = machines::catalog().find(chosen.setup.platform);
    const kit::Settings parameters = chosen.survey->parameters.unpack();
    const machines::Capabilities capabilities = machines::capabilities_of(platform, parameters);
    blank.platform = platform.name;
    blank.family = platform.family;
    blank.capabilities.assign(capabilities.begin(), capabilities.end());
    blank.add_notes(chosen.notes);
    blank.timing = chosen.setup.approximately_timed ? "at" : "lt";
    blank.seed = chosen.setup.seed;
    blank.sweep = chosen.point;

    // What suited only the other platforms would now be refused.
    const auto lacks = [&](const std::string& name) {
        return name == "ssd-firmware" ? !platform.parts.drive : !parameters.contains(name) && !is_swept_option(name);
    };
    auto& options = command.options;
    std::erase_if(options["set"], [&](const std::string& pair) { return lacks(support::split(pair, '=').front()); });
    if (!chosen.setup.parts.drive)
        options.erase("ssd-firmware");
    kit::Settings point;
    for (const auto& [axis, value] : chosen.point) {
        Words names = support::Sweep::parameters_of(axis);
        if (std::ranges::count(own_axes, axis) == 0)
            std::erase_if(names, std::cref(lacks));
        if (!names.empty())
            point[fmt::to_string(fmt::join(names, "+"))] = value;
    }
    options["sweep"] = as_options(point);
    const bool has_file = platform.origin && !platform.origin->reference.empty();
    options["platform"] = {has_file ? platform.origin->reference : platform.name};
    if (has_file)
        blank.modules = overlaid(std::move(blank.modules), platform.origin->sources);
    command.variables = overlaid(std::move(command.variables), chosen.variables);
    const kit::Settings swept = support::Sweep::settings_at(point);
    for (const auto& [name, value] : kit::Settings{{"timing", blank.timing}, {"seed", std::to_string(blank.seed)}})
        options[name] = swept.contains(name) ? Words{} : Words{value};

    blank.environment = command.variables;
    blank.command = command.text();
    return {chosen.setup, {}, std::move(blank), std::move(command), chosen.survey};
}

Job Selection::job_for(const Chosen& chosen, const std::string& file, const std::string& name) const {
    return job_for(chosen, options_.command.essence(), {.file = file, .scenario = name});
}

Words as_options(const kit::Settings& point) {
    Words words;
    for (const auto& [axis, value] : point)
        words.push_back(fmt::format("{}={}", axis, value));
    return words;
}

} // namespace coffer::cli
