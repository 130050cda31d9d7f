#include "platform/machines/composition.hpp"

#include "models/kit/error.hpp"
#include "models/kit/spelling.hpp"
#include "platform/machines/capabilities.hpp"
#include "platform/support/utf8.hpp"

#include <fmt/format.h>

namespace coffer::machines {
namespace {

/// None for a parameter that stays with the base, such as those of the host's own protection of blocks.
std::optional<Part> part_with(std::string_view parameter) {
    static const std::vector<std::pair<std::string_view, std::optional<Part>>> prefixes{
        {"host.block_layer", {}}, {"host.files.", Part::files}, {"host.", Part::host},
        {"ssd.", Part::drive},    {"pcie.", Part::drive},       {"nvm.files.", Part::files},
        {"nvm.", Part::pmem},     {"nvdimm.", Part::pmem},      {"pmo.", Part::objects}};
    for (const auto& [prefix, part] : prefixes)
        if (parameter.starts_with(prefix))
            return part;
    return std::nullopt;
}

const char* name_of(Part part) {
    return part_names.at(static_cast<std::size_t>(part));
}

/// A refit cannot be taken apart, so it comes along with any part of its platform.
void inherit_from(const Platform& donor, Platform& platform) {
    Origin& origin = *platform.origin;
    if (donor.origin)
        origin.parents.push_back(donor.name);
    if (!donor.refit)
        return;
    const std::string& owner = donor.origin ? donor.origin->refit_of : donor.name;
    if (platform.refit && origin.refit_of != owner)
        throw kit::InputError("{} and {} each have a refit, and a platform can have only one; take parts from just one "
                              "of them",
                              origin.refit_of, owner);
    platform.refit = donor.refit;
    origin.refit_of = owner;
}

void take_part(Part part, const Platform& donor, Platform& platform) {
    const Parts device{.drive = part == Part::drive, .persistent_memory = part != Part::drive && part != Part::host};
    if (const auto lacking = donor.parts.lacks(device))
        throw kit::InputError("{} = \"{}\": that platform has no {}; name one that has", name_of(part), donor.name,
                              *lacking);
    const auto is_of_part = [&](const auto& setting) { return part_with(setting.first) == part; };
    std::erase_if(platform.settings, is_of_part);
    std::ranges::copy_if(donor.settings, std::inserter(platform.settings, platform.settings.end()), is_of_part);
    inherit_from(donor, platform);

    if (part == Part::files || part == Part::objects) {
        if (!platform.parts.persistent_memory)
            throw kit::InputError("{} lie in persistent memory, which this platform lacks; add pmem = \"{}\"",
                                  name_of(part), donor.name);
        platform.capabilities[name_of(part)] = true;
        return;
    }
    platform.parts.drive |= device.drive;
    platform.parts.persistent_memory |= device.persistent_memory;
    if (part == Part::drive)
        platform.ssd_firmware = donor.ssd_firmware;
    if (donor.family != platform.family) // It is now another machine than its base's baseline.
        platform.family.clear();
}

void state_capabilities(const Catalog& catalog, const Recipe& recipe, Platform& platform) {
    const Capabilities known = known_capabilities(catalog);
    for (const auto& [name, has] : recipe.capabilities) {
        if (name == "drive" || name == "pmem")
            throw kit::InputError("the capability {0} follows from the hardware alone; to add that, write {0} = "
                                  "\"PLATFORM\"",
                                  name);
        if (!has && !known.contains(name))
            throw kit::InputError("there is no capability '{}' to take away; did you mean '{}'?", name,
                                  kit::nearest(name, {known.begin(), known.end()}));
        platform.capabilities[name] = has;
    }
}

std::string summary_for(const Recipe& recipe) {
    std::vector<std::string> changes;
    for (const auto& [part, donor] : recipe.parts)
        changes.push_back(fmt::format("the {} of {}", name_of(part), donor));
    changes.insert(changes.end(), recipe.additions.begin(), recipe.additions.end());
    if (recipe.ssd_firmware)
        changes.emplace_back("its own SSD firmware");
    if (!recipe.settings.empty())
        changes.emplace_back("its own settings");
    return fmt::format("{}{}{}", recipe.base ? "Based on " + *recipe.base : "The default host",
                       changes.empty() ? "" : ", with ", fmt::join(changes, " and "));
}

void require_plain_word(const std::string& word, std::string_view what) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    };
    if (word.empty() || word.size() > 64 || std::isalnum(static_cast<unsigned char>(word.front())) == 0 ||
        !std::ranges::all_of(word, is_plain) || word.ends_with(".lua"))
        throw kit::InputError("{} cannot be {:?}; use up to 64 letters, digits, '-', '_' and '.', with a letter or a "
                              "digit first and no \".lua\" at the end",
                              what, word.substr(0, 80));
}

} // namespace

Platform compose(const Catalog& catalog, const Recipe& recipe) {
    const Platform none;
    const Platform& base = recipe.base ? catalog.find(*recipe.base) : none;
    Platform platform = base;
    platform.name = recipe.name;
    platform.summary = recipe.summary.value_or(summary_for(recipe));
    platform.colour.clear();
    platform.refit = {};
    platform.origin = Origin{.settings = recipe.settings};
    inherit_from(base, platform);
    for (const auto& [part, donor] : recipe.parts)
        take_part(part, catalog.find(donor), platform);
    for (const std::string& addition : recipe.additions)
        if (!platform.parts.has(addition))
            platform.parts.additions.push_back(addition);

    if (platform.parts.has("dshield")) // It keeps its metadata in a namespace of its own, on whichever drive.
        platform.settings["ssd.spare_nsids"] = "1";
    for (const auto& [name, value] : recipe.settings)
        platform.settings[name] = value;
    platform.ssd_firmware = recipe.ssd_firmware.value_or(platform.ssd_firmware);
    platform.is_by_name_only = false;
    platform.family = recipe.family.value_or(platform.family);
    if (recipe.family && !platform.family.empty() && platform.family != platform.name)
        if (const std::string& joined = catalog.find(platform.family).family; !joined.empty())
            platform.family = joined;
    state_capabilities(catalog, recipe, platform);
    require_well_formed(platform);
    return platform;
}

void require_well_formed(const Platform& platform) {
    require_plain_word(platform.name, "a platform's name");
    if (platform.name == "compare" || platform.name == "baseline")
        throw kit::InputError("results use the name '{}' for their own checks; give the platform another",
                              platform.name);
    for (const std::string& addition : platform.parts.additions)
        require_plain_word(addition, "an addition");
    for (const auto& [name, has] : platform.capabilities)
        require_plain_word(name, "a capability");
    const std::string& summary = platform.summary;
    if (summary.size() > 1000 || std::ranges::any_of(summary, [](unsigned char byte) { return std::iscntrl(byte); }) ||
        support::replace_non_utf8(summary, [](unsigned) { return ""; }) != summary)
        throw kit::InputError("the summary must be one line of up to 1,000 bytes; shorten it, and save it as UTF-8");

    if (!platform.parts.drive && !platform.parts.persistent_memory)
        throw kit::InputError("it has neither a drive nor persistent memory; give it a base, such as base = \"fessd\"");
    if (!platform.parts.drive && (platform.parts.has("dshield") || !platform.ssd_firmware.empty()))
        throw kit::InputError("{} needs a drive, which this platform lacks; add one, such as drive = \"ssd-plain\"",
                              platform.ssd_firmware.empty() ? "D-Shield" : "ssd_firmware");
}

} // namespace coffer::machines
