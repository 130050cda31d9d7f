#include "platform/bench/state/state_folder.hpp"

#include "models/kit/error.hpp"
#include "platform/machines/platform_json.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"

#include <boost/json.hpp>

#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sys/file.h>
#include <unistd.h>

namespace coffer::bench {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int folder_format = 1;
constexpr std::string_view manifest_file = StateFolder::files.front(), firmware_file = StateFolder::files.back();
constexpr std::string_view saving = ".saving", committed = ".committed";

struct Manifest {
    StateFolder::Machine machine;
    std::map<std::string, std::uint32_t> checksums;
    std::optional<std::set<std::string>> excuses;
};

/// Boost 1.81's own conversion does not compile after any header of Boost.Range.
template <typename Map>
Map map_from(const json::value& object) {
    Map map;
    for (const json::key_value_pair& member : object.as_object())
        map.emplace(member.key(), json::value_to<typename Map::mapped_type>(member.value()));
    return map;
}

std::optional<std::set<std::string>> set_from(const json::value* array) {
    if (array == nullptr)
        return std::nullopt;
    std::set<std::string> set;
    for (const json::value& member : array->as_array())
        set.emplace(member.as_string());
    return set;
}

fs::path current_file(const fs::path& folder, std::string_view file) {
    std::error_code unreadable;
    return fs::exists(folder / committed / file, unreadable) ? folder / committed / file : folder / file;
}

StateFolder::Machine machine_from(const json::value& root, const fs::path& folder) {
    StateFolder::Machine machine{current_file(folder, manifest_file), json::value_to<std::string>(root.at("platform")),
                                 map_from<kit::Settings>(root.at("geometry"))};
    if (machine.geometry.contains("ssd.capacity")) // A drive from before these could be set has just these values.
        machine.geometry.insert({{"ssd.nand.page_size", "4KiB"},
                                 {"ssd.nand.cell", "slc"},
                                 {"ssd.nand.plane_rule", "any-page"},
                                 {"ssd.ftl.slc_cache", "0"},
                                 {"ssd.lba_size", "512B"}});
    if (const json::value* definition = root.as_object().if_contains("definition")) {
        machines::Platform& platform = machine.definition.emplace(machines::platform_from(*definition));
        if (platform.name != machine.platform)
            throw kit::InputError("it defines another platform");
        if (!platform.ssd_firmware.empty() && !support::is_shipped_firmware(platform.ssd_firmware))
            platform.ssd_firmware = current_file(folder, firmware_file);
    }
    return machine;
}

Manifest read_manifest(const fs::path& folder) {
    const fs::path path = current_file(folder, manifest_file);
    std::ifstream file(path);
    std::int64_t found = folder_format;
    try {
        const json::value root = json::parse(file);
        if ((found = root.at("format").as_int64()) == folder_format)
            return {machine_from(root, folder), map_from<decltype(Manifest::checksums)>(root.at("checksums")),
                    set_from(root.as_object().if_contains("excused_alarms"))};
    } catch (const std::exception&) {
        throw kit::InputError("{}: it is missing or damaged; put back a copy, or use a new state folder",
                              path.string());
    }
    throw kit::InputError("{}: it has format {}, and this Coffer reads {}; use the Coffer that wrote it", path.string(),
                          found, folder_format);
}

void require_same_machine(const StateFolder::Machine& saved, const MachineState& state, const fs::path& folder) {
    if (saved.platform != state.platform)
        throw kit::InputError("{}: it holds a machine of platform {}, not {}; use -p {} or another folder",
                              folder.string(), saved.platform, state.platform, saved.platform);
    const auto hardware_of = [](const machines::Parts& parts) {
        return std::tuple(parts.drive, parts.persistent_memory,
                          std::set(parts.additions.begin(), parts.additions.end()));
    };
    if (const machines::Platform* now = machines::catalog().lookup(state.platform);
        now != nullptr && saved.definition && hardware_of(now->parts) != hardware_of(saved.definition->parts))
        throw kit::InputError(
            "{}: the platform {} had other parts when it was saved here; leave out its file to open it "
            "as it was, or use another folder",
            folder.string(), saved.platform);
    for (const auto& [name, value] : state.geometry) {
        const auto stored = saved.geometry.find(name);
        if (stored == saved.geometry.end())
            throw kit::InputError("{}: it does not record {}; put back a copy, or use a new state folder",
                                  saved.manifest.string(), name);
        if (stored->second != value)
            throw kit::InputError("{0}: its machine has {1}={2}, not {3}, and its geometry cannot change; leave that "
                                  "setting out, or use --set {1}={2} or another folder",
                                  folder.string(), name, stored->second, value);
    }
}

/// A platform that came from a file is kept whole, with its own SSD firmware, so that the folder needs no other file.
std::optional<json::object> keep_definition(const std::string& name, const fs::path& draft) {
    const machines::Platform* found = machines::catalog().lookup(name);
    if (found == nullptr || !found->origin)
        return std::nullopt;
    machines::Platform platform = *found;
    if (!platform.ssd_firmware.empty() && !support::is_shipped_firmware(platform.ssd_firmware)) {
        support::write_file(draft / firmware_file, support::read_file(platform.ssd_firmware));
        platform.ssd_firmware = firmware_file;
    }
    return machines::definition_json(platform);
}

void flush_to_disk(const fs::path& path) {
    if (!support::flush_to_disk(path))
        throw fs::filesystem_error("sync", path, {errno, std::generic_category()});
}

} // namespace

std::optional<StateFolder::Machine> StateFolder::machine_in(const fs::path& path) {
    std::error_code unreadable;
    return fs::exists(current_file(path, manifest_file), unreadable) ? std::optional(read_manifest(path).machine)
                                                                     : std::nullopt;
}

StateFolder::StateFolder(fs::path path, bool writable) : path_(std::move(path)) {
    std::error_code failed_to_create;
    created_ = writable && fs::create_directories(path_, failed_to_create);
    lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY);
    if (lock_ < 0 || (writable && access(path_.c_str(), W_OK) != 0))
        throw kit::InputError("{}: cannot be used as a state folder: {}", path_.string(), std::strerror(errno));
    if (flock(lock_, (writable ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0)
        throw kit::InputError("{}: another run is using this state folder; wait for it, or use a copy", path_.string());
    if (!writable && !holds_state())
        throw kit::InputError("{}: it holds no saved state; make one with --state", path_.string());
}

StateFolder::~StateFolder() {
    if (created_)
        rmdir(path_.c_str()); // Only if nothing was saved in it.
    close(lock_);
}

fs::path StateFolder::current(std::string_view file) const {
    return current_file(path_, file);
}

bool StateFolder::holds_state() const {
    return std::ranges::any_of(files, [this](std::string_view file) { return fs::exists(current(file)); });
}

StateFolder::Machine StateFolder::machine() const {
    return read_manifest(path_).machine;
}

StateFolder::Loaded StateFolder::load(const MachineState& state) const {
    Manifest manifest = read_manifest(path_);
    require_same_machine(manifest.machine, state, path_);
    Loaded loaded{false, manifest.excuses};
    for (const MachineState::Image& image : state.images) {
        const bool intact = read_image(current(image.file), image.stores) == manifest.checksums[image.file];
        if (!intact && !image.untrusted)
            throw kit::InputError("{}: it is not the file that was saved; put back a copy, or use a new state folder",
                                  current(image.file).string());
        loaded.edited |= !intact;
    }
    return loaded;
}

void StateFolder::save(const MachineState& state) const {
    const fs::path draft = path_ / saving;
    try {
        fs::remove_all(draft);
        fs::create_directory(draft);
        const std::optional<json::object> definition = keep_definition(state.platform, draft);
        finish_commit(); // Only now, as it may move the firmware that was just copied.
        json::object checksums;
        for (const MachineState::Image& image : state.images)
            checksums[image.file] = write_image(draft / image.file, image.stores);
        json::object fields{{"format", folder_format},
                            {"platform", state.platform},
                            {"geometry", json::value_from(state.geometry)},
                            {"checksums", checksums},
                            {"excused_alarms", json::array(state.excuses.begin(), state.excuses.end())}};
        if (definition)
            fields["definition"] = *definition;
        std::ofstream manifest(draft / manifest_file);
        manifest << fields << std::endl;
        if (!manifest)
            throw fs::filesystem_error("write", draft / manifest_file, {errno, std::generic_category()});
        for (const fs::directory_entry& file : fs::directory_iterator(draft))
            flush_to_disk(file);
        flush_to_disk(draft);
        fs::rename(draft, path_ / committed);
        flush_to_disk(path_);
        finish_commit();
    } catch (const std::exception& error) {
        std::error_code ignored;
        fs::remove_all(draft, ignored);
        throw kit::InputError("{}: the state could not be saved: {}", path_.string(), error.what());
    }
}

void StateFolder::finish_commit() const {
    if (!fs::exists(path_ / committed))
        return;
    const std::vector<fs::path> moved(fs::directory_iterator(path_ / committed), {});
    for (const fs::path& file : moved)
        fs::rename(file, path_ / file.filename());
    fs::remove(path_ / committed);
}

} // namespace coffer::bench
