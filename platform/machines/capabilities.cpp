#include "platform/machines/capabilities.hpp"

#include "models/kit/error.hpp"
#include "models/kit/spelling.hpp"
#include "models/kit/units.hpp"

#include <boost/algorithm/string/predicate.hpp>

namespace coffer::machines {
namespace {

/// Settings as a user gave them. One that is left out or malformed counts as its default; building the machine is what
/// reports a bad value.
struct SettingValues {
    const kit::Settings& settings;

    bool is(std::string_view name, std::string_view word, std::string_view default_word = "none") const {
        const auto found = settings.find(name);
        return boost::iequals(found != settings.end() ? found->second : default_word, word);
    }

    template <typename T>
    T get(std::string_view name) const {
        try {
            const auto found = settings.find(name);
            return found != settings.end() ? kit::parse<T>(found->second) : T{};
        } catch (const kit::InputError&) {
            return T{};
        }
    }
};

/// Whether the platform has each capability that follows from parts and settings.
std::map<std::string, bool> derive_capabilities(const Platform& platform, const SettingValues& set) {
    const bool drive = platform.parts.drive, pmem = platform.parts.persistent_memory;
    const bool dshield = platform.parts.has("dshield");
    const bool secure_pmem = pmem && !set.is("nvm.protection", "none");
    const auto lets_replay = [&](const memory::IntegrityScheme& added) {
        return !added.detects_replay && set.is("nvm.protection", added.name);
    };
    const bool tree = secure_pmem && !set.is("nvm.protection", "macs") &&
                      std::ranges::none_of(catalog().components.integrity_policies, lets_replay);
    const bool page_cache = pmem && set.get<bool>("host.files.in_software");
    const bool file_engine = pmem && !set.is("nvm.files.encryption", "none");
    return {
        {"drive", drive},
        {"drive-encryption", drive && !set.is("ssd.encryption", "none")},
        {"acm", drive && set.is("ssd.buffer.kind", "acm")},
        {"block-encryption", dshield || (drive && !set.is("host.block_layer", "none"))},
        {"block-integrity", dshield || (drive && set.is("host.block_layer", "crypt-integrity"))},
        {"block-replay-protection", dshield},
        {"dshield-hybrid", dshield && set.get<bool>("dshield.hybrid")},
        {"dshield-ram-cache", dshield && set.get<Bytes>("dshield.fused_cache.size").count > 0},

        {"pmem", pmem},
        {"pmem-encryption", secure_pmem},
        {"pmem-integrity", secure_pmem},
        {"pmem-replay-protection", tree},
        {"damage-containment", tree},
        {"hot-tree", pmem && set.is("nvm.protection", "hot-tree")},
        {"tree-rebuild", pmem && set.is("nvm.protection", "tree") && set.is("nvm.tree.persisted_levels", "0")},
        {"tree-in-module", pmem && set.is("nvm.protection", "in-dimm")},
        {"counter-recovery", secure_pmem && set.get<std::uint64_t>("nvm.counters.stop_loss") > 1},
        {"file-encryption", file_engine || page_cache},
        {"file-page-cache", page_cache},
        {"file-engine", file_engine},
        {"object-encryption", pmem && !set.is("pmo.encryption", "none", "shadow")},
        {"object-integrity", pmem && !set.is("pmo.integrity", "none", "psync")},
        {"object-shadow-only", pmem && set.is("pmo.encryption", "shadow", "shadow")},

        {"raw-pmem", pmem && platform.replays_through == Interface::device},
        {"files", pmem && platform.replays_through == Interface::files},
        {"objects", pmem && platform.replays_through == Interface::objects},
    };
}

} // namespace

Capabilities capabilities_of(const Platform& platform, const kit::Settings& settings) {
    Capabilities capabilities(platform.parts.additions.begin(), platform.parts.additions.end());
    const auto apply = [&](const std::map<std::string, bool>& table) {
        for (const auto& [name, has] : table) {
            if (has)
                capabilities.insert(name);
            else
                capabilities.erase(name);
        }
    };
    apply(derive_capabilities(platform, {settings}));
    apply(platform.capabilities);
    return capabilities;
}

Capabilities known_capabilities(const Catalog& catalog) {
    Capabilities known;
    for (const auto& [name, has] : derive_capabilities({}, {{}}))
        known.insert(name);
    for (const Platform* platform : catalog.all()) {
        known.insert(platform->parts.additions.begin(), platform->parts.additions.end());
        for (const auto& [name, has] : platform->capabilities)
            known.insert(name);
    }
    return known;
}

Needs::Needs(const Catalog& catalog, const std::vector<std::string>& needs) {
    constexpr std::string_view negation = "not ";
    const Capabilities known = known_capabilities(catalog);
    for (const std::string& need : needs) {
        const bool is_wanted = !need.starts_with(negation);
        const std::string name = need.substr(is_wanted ? 0 : negation.size());
        if (!known.contains(name))
            throw kit::InputError("there is no capability '{}'; did you mean '{}'? `coffer list --json` shows those of "
                                  "each platform",
                                  name, kit::nearest(name, {known.begin(), known.end()}));
        wanted_.emplace_back(name, is_wanted);
    }
}

std::optional<std::string> Needs::unmet_by(const Capabilities& capabilities) const {
    for (const auto& [name, is_wanted] : wanted_)
        if (capabilities.contains(name) != is_wanted)
            return fmt::format("{} the capability {}", is_wanted ? "lacks" : "has", name);
    return std::nullopt;
}

std::vector<std::string> Needs::met_in(const Catalog& catalog) const {
    std::vector<std::string> names;
    for (const Platform& platform : catalog.platforms())
        if (!unmet_by(capabilities_of(platform)) && !platform.is_by_name_only)
            names.push_back(platform.name);
    return names;
}

} // namespace coffer::machines
