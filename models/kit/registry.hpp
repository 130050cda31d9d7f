#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace coffer::kit {

/// Parameter values by full name, as text that has not been checked yet.
using Settings = std::map<std::string, std::string, std::less<>>;
using Metrics = std::map<std::string, double, std::less<>>;

/// Whether a parameter decides how stored state is laid out, so that a saved machine opens only with the same value.
enum class Shapes : bool { behaviour, storage };

struct ParameterInfo {
    std::string name;
    std::string value;
    std::string range;
    std::string help;
    Shapes shapes = Shapes::behaviour;
};

struct StatisticInfo {
    std::string name;
    std::string unit;
    std::string help;
    std::function<double()> read;
    std::uint64_t* count = nullptr; ///< None for a statistic that is worked out from others
};

/// All that one machine declares. Settings, descriptions, results and the manual's tables are read from here.
struct Registry {
    Settings settings;
    std::vector<ParameterInfo> parameters;
    std::vector<StatisticInfo> statistics;
    /// Further copies of a part ("ssd1"), which have the parameters of the first ("ssd") and statistics of their own.
    std::map<std::string, std::string> instances;
    /// For each `Delay`, by its name: gives it the value that `settings` has now.
    std::multimap<std::string, std::function<void()>> delays;
    /// The settings are also meant for other machines, and whoever gave them has checked their names.
    bool has_shared_settings = false;

    /// The name of one of several alike. The first has no number.
    std::string name_instance(const std::string& within, const std::string& name, std::size_t index) {
        if (index == 0)
            return name;
        instances[within + name + std::to_string(index) + '.'] = within + name + '.';
        return name + std::to_string(index);
    }

    /// Changes a `Delay`, in every instance of its part, while the machine runs. Throws InputError for a bad value.
    void change_delay(const std::string& name, const std::string& value) {
        settings[name] = value;
        for (auto [delay, end] = delays.equal_range(name); delay != end; ++delay)
            delay->second();
    }

    Metrics metrics() const {
        Metrics metrics;
        for (const StatisticInfo& statistic : statistics)
            metrics[statistic.name] = statistic.read();
        return metrics;
    }
};

/// A named place in the machine, such as "ssd.buffer", that parameters and statistics belong to.
class Scope {
public:
    Scope(Registry& registry, std::string path) : registry_(registry), path_(std::move(path)) {}

    Registry& registry() const { return registry_; }
    const std::string& path() const { return path_; }
    std::string qualified(std::string_view name) const { return path_ + '.' + std::string(name); }

private:
    Registry& registry_;
    std::string path_;
};

} // namespace coffer::kit
