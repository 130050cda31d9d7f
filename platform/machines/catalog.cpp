#include "platform/machines/catalog.hpp"

#include "models/kit/error.hpp"
#include "platform/support/spelling.hpp"

namespace coffer::machines {

void Catalog::add(std::string name, std::string summary, kit::Settings settings) {
    platforms_.push_back({std::move(name), std::move(summary), std::move(settings)});
}

const Platform& Catalog::find(std::string_view name) const {
    std::vector<std::string> names;
    for (const Platform& platform : platforms_) {
        if (platform.name == name)
            return platform;
        names.push_back(platform.name);
    }
    throw kit::InputError("there is no platform '{}'; did you mean '{}'? `coffer list` shows them all", name,
                          support::nearest(name, names));
}

const Catalog& catalog() {
    static const Catalog all = [] {
        Catalog built;
        add_fessd(built);
        return built;
    }();
    return all;
}

} // namespace coffer::machines
