#include "models/kit/context.hpp"

#include "models/kit/spelling.hpp"

namespace coffer::kit {

void Context::end_of_elaboration() {
    if (registry().has_shared_settings)
        return;
    std::vector<std::string> declared;
    for (const ParameterInfo& parameter : registry().parameters)
        declared.push_back(parameter.name);
    for (const auto& [setting, value] : registry().settings)
        if (std::ranges::count(declared, setting) == 0)
            throw InputError("no model has a parameter '{}'; did you mean '{}'?", setting, nearest(setting, declared));
}

} // namespace coffer::kit
