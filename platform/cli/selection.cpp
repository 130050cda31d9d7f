#include "platform/cli/selection.hpp"

#include "platform/bench/state_folder.hpp"
#include "platform/machines/catalog.hpp"
#include "platform/support/spelling.hpp"

#include <algorithm>

namespace coffer::cli {
namespace {

void require_known(const kit::Settings& settings, const kit::Settings& parameters, const std::string& origin) {
    for (const auto& [name, value] : settings)
        if (!parameters.contains(name))
            throw kit::InputError("{}: no selected platform has a parameter '{}'; did you mean '{}'?", origin, name,
                                  support::nearest_key(name, parameters));
}

kit::Settings overlaid(kit::Settings top, const kit::Settings& below) {
    top.insert(below.begin(), below.end());
    return top;
}

} // namespace

const Survey& Selection::surveyed(const bench::Setup& setup) {
    const std::pair key{setup.platform, setup.settings};
    const auto known = surveys_.find(key);
    return known != surveys_.end() ? known->second : surveys_[key] = survey(setup);
}

std::vector<Selection::Chosen> Selection::choose(const std::vector<std::string>& usual, const kit::Settings& settings,
                                                 const std::string& origin) {
    std::vector<std::string> names = options_.platforms.empty() ? usual : options_.platforms;
    if (options_.platforms.empty() && !options_.setup.state.empty())
        if (const auto stored = bench::StateFolder::platform_in(options_.setup.state))
            names = {*stored};
    const std::vector<std::string> written_for = usual.empty() ? machines::catalog().names_with({}) : usual;
    if (names.empty())
        names = written_for;

    const auto setup_for = [&](const std::string& name) {
        bench::Setup setup = options_.setup;
        setup.platform = name;
        setup.parts = machines::catalog().find(name).parts;
        setup.settings = overlaid(overlaid(setup.settings, settings), machines::catalog().find(name).settings);
        return setup;
    };
    std::vector<Chosen> chosen;
    kit::Settings parameters;
    try {
        for (const std::string& name : names) {
            const Survey& found = surveyed(setup_for(name));
            chosen.push_back({setup_for(name), found.pmem_bytes});
            parameters = overlaid(parameters, found.parameters);
            platforms_.insert(name);
        }
        known_ = overlaid(known_, parameters);
        // A scenario's settings are written for its own platforms, whichever -p picks.
        const auto is_known = [&](const auto& setting) { return parameters.contains(setting.first); };
        for (const std::string& name : written_for)
            if (!std::ranges::all_of(settings, is_known))
                parameters = overlaid(parameters, surveyed(setup_for(name)).parameters);
    } catch (const kit::InputError& error) {
        const std::string_view message = error.what();
        const auto blames = [&](const auto& setting) {
            return message.starts_with(setting.first + ':') && !options_.setup.settings.contains(setting.first);
        };
        throw kit::InputError("{}{}", std::ranges::any_of(settings, blames) ? origin + ": " : "", message);
    }
    require_known(settings, parameters, origin);
    if (options_.setup.saves_state && platforms_.size() > 1)
        throw kit::InputError("{}: a state folder holds one machine; choose its platform with -p",
                              options_.setup.state.string());
    return chosen;
}

void Selection::finish() const {
    require_known(options_.setup.settings, known_, "--set");
    const auto has_drive = [](const std::string& name) { return machines::catalog().find(name).parts.drive; };
    if (options_.setup.ssd_firmware != bench::Setup{}.ssd_firmware && std::ranges::none_of(platforms_, has_drive))
        throw kit::InputError("--ssd-firmware: no selected platform has a drive; leave it out, or choose one with -p");
}

} // namespace coffer::cli
