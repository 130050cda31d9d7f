#include "platform/cli/scenario_filter.hpp"

#include "models/kit/spelling.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

namespace coffer::cli {
namespace {

namespace fs = std::filesystem;

/// In a folder, a name that begins with an underscore is a module for others to require, and one with a dot is hidden.
std::vector<fs::path> files_in(const fs::path& input) {
    std::error_code error;
    if (!fs::is_directory(input, error))
        return {input};
    std::vector<fs::path> files;
    for (fs::recursive_directory_iterator entry(input, error), end; !error && entry != end; entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (name.starts_with('_') || name.starts_with('.'))
            entry.disable_recursion_pending();
        else if (name.ends_with(".lua") && !entry->is_directory())
            files.push_back(*entry);
    }
    if (error || files.empty())
        throw kit::InputError("{}: {}", input.string(), error ? error.message() : "it holds no scenario (*.lua)");
    std::ranges::sort(files);
    return files;
}

} // namespace

std::vector<fs::path> scenario_files(const Words& inputs) {
    std::vector<fs::path> files;
    std::set<fs::path> seen;
    for (const std::string& input : inputs) {
        for (const fs::path& file : files_in(input)) {
            std::error_code not_there;
            if (const fs::path real = fs::canonical(file, not_there); not_there || seen.insert(real).second)
                files.push_back(file);
        }
    }
    return files;
}

bool ScenarioFilter::admits(const std::string& file, const std::string& name, const Words& tags) {
    names_.push_back(name);
    tags_.insert(tags.begin(), tags.end());
    bool is_named = wanted_.names.empty();
    for (const std::string& part : wanted_.names) {
        if (boost::icontains(name, part) || boost::icontains(file, part)) {
            parts_found_.insert(part);
            is_named = true;
        }
    }
    const auto has_one_of = [&](const Words& list) { return std::ranges::find_first_of(tags, list) != tags.end(); };
    const bool admitted = is_named && (wanted_.scenario.empty() || wanted_.scenario == name) &&
                          (wanted_.tags.empty() || has_one_of(wanted_.tags)) && !has_one_of(wanted_.skipped_tags);
    has_admitted_ |= admitted;
    return admitted;
}

void ScenarioFilter::finish() const {
    if (!wanted_.scenario.empty() && std::ranges::count(names_, wanted_.scenario) == 0)
        throw kit::InputError("--scenario: there is none named \"{}\"; did you mean \"{}\"?", wanted_.scenario,
                              kit::nearest(wanted_.scenario, names_));
    for (const std::string& part : wanted_.names)
        if (!parts_found_.contains(part))
            throw kit::InputError("--name: no scenario or file has \"{}\" in its name; --list names them", part);
    for (const std::string& tag : wanted_.tags)
        if (!tags_.contains(tag))
            throw kit::InputError("--tag: no scenario has the tag \"{}\"; they have {}", tag,
                                  tags_.empty() ? "none" : fmt::to_string(fmt::join(tags_, ", ")));
    if (!has_admitted_)
        throw kit::InputError("no scenario passes all the filters; leave one out");
}

} // namespace coffer::cli
