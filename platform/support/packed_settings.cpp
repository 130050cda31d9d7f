#include "platform/support/packed_settings.hpp"

#include <set>

namespace coffer::support {

PackedSettings::PackedSettings(const kit::Settings& settings) {
    static std::set<std::vector<std::string>> lists;
    std::vector<std::string> names;
    for (const auto& [name, value] : settings) {
        names.push_back(name);
        values_.append(value, 0, value.find('\0')).push_back('\0');
    }
    values_.shrink_to_fit();
    names_ = &*lists.insert(std::move(names)).first;
}

kit::Settings PackedSettings::unpack() const {
    kit::Settings settings;
    for (std::size_t at = 0; at < values_.size();)
        at += settings.emplace_hint(settings.end(), (*names_)[settings.size()], &values_[at])->second.size() + 1;
    return settings;
}

} // namespace coffer::support
