#include "platform/machines/catalog.hpp"

#include "models/kit/error.hpp"
#include "models/kit/spelling.hpp"

#include <algorithm>

namespace coffer::machines {

void Catalog::add(Platform platform) {
    const auto has_its_colour = [&](const Platform& other) {
        return other.colour == platform.colour && other.name != platform.name;
    };
    if (std::ranges::any_of(platforms_, has_its_colour))
        platform.colour.clear();
    if (platform.origin && platform.origin->file.empty()) // The program has composed it, so it is built in.
        platform.origin.reset();
    const std::size_t position = position_of(platform.name);
    (position < platforms_.size() ? platforms_[position] : platforms_.emplace_back()) = std::move(platform);
}

void Catalog::add_unlisted(Platform platform) {
    const std::string name = platform.name;
    unlisted_.insert_or_assign(name, std::move(platform));
}

std::vector<const Platform*> Catalog::all() const {
    std::vector<const Platform*> found;
    for (const Platform& platform : platforms_)
        found.push_back(&platform);
    for (const auto& [name, platform] : unlisted_)
        if (!is_listed(name))
            found.push_back(&platform);
    return found;
}

std::vector<std::string> Catalog::names_with(const Parts& needed) const {
    std::vector<std::string> names;
    for (const Platform& platform : platforms_)
        if (!platform.parts.lacks(needed) && !platform.is_by_name_only)
            names.push_back(platform.name);
    return names;
}

const Platform& Catalog::find(std::string_view name) const {
    if (const Platform* found = lookup(name))
        return *found;
    std::vector<std::string> names;
    for (const Platform* platform : all())
        names.push_back(platform->name);
    throw kit::InputError("there is no platform '{}'; did you mean '{}'? `coffer list` shows them all", name,
                          kit::nearest(name, names));
}

const Platform* Catalog::lookup(std::string_view name) const {
    if (const std::size_t position = position_of(name); position < platforms_.size())
        return &platforms_[position];
    const auto found = unlisted_.find(name);
    return found != unlisted_.end() ? &found->second : nullptr;
}

std::size_t Catalog::position_of(std::string_view name) const {
    return std::ranges::find(platforms_, name, &Platform::name) - platforms_.begin();
}

Catalog& catalog() {
    static Catalog all = [] {
        Catalog built;
        add_fessd(built);
        add_imiv(built);
        add_dshield(built);
        add_fsencr(built);
        add_loapp(built);
        add_full(built);
        add_tlc(built);
        built.mark_stock();
        return built;
    }();
    return all;
}

} // namespace coffer::machines
