#include "platform/bench/guest/initramfs.hpp"

#include "models/kit/error.hpp"
#include "models/kit/units.hpp"

#include <charconv>
#include <sys/stat.h>

namespace coffer::bench {
namespace {

namespace fs = std::filesystem;

/// In cpio's "newc" form.
void append_entry(Initramfs::Contents& archive, const std::string& name, unsigned mode, ByteView data = {}) {
    const auto append = [&](ByteView bytes) {
        archive.insert(archive.end(), bytes.begin(), bytes.end());
        archive.resize((archive.size() + 3) / 4 * 4);
    };
    append({});
    append(view_of(fmt::format("070701{0:08X}{1:08X}{0:016X}{2:08X}{0:08X}{3:08X}{0:032X}{4:08X}{0:08X}{5}{6}", 0, mode,
                               1, data.size(), name.size() + 1, name, '\0')));
    append(data);
}

} // namespace

Initramfs::Initramfs(Contents& archive) : archive_(archive) {
    constexpr std::size_t header_size = 110, mode_field = 1, size_field = 6, name_size_field = 11;
    const std::string_view text = text_of(archive);
    const auto aligned = [](std::size_t offset) { return (offset + 3) / 4 * 4; };
    for (std::size_t at = 0; (at = text.find_first_not_of('\0', at)) != text.npos && text.size() - at > header_size &&
                             text.substr(at).starts_with("07070");) {
        const auto field = [&](std::size_t index) {
            const std::string_view digits = text.substr(at + 6 + 8 * index, 8);
            std::uint32_t value = 0;
            std::from_chars(digits.begin(), digits.end(), value, 16);
            return value;
        };
        const std::string_view name = text.substr(at + header_size, field(name_size_field) - 1);
        modes_[fs::path(name).lexically_normal().relative_path()] = field(mode_field);
        at = aligned(aligned(at + header_size + field(name_size_field)) + field(size_field));
    }
}

/// An entry for a folder that exists would change its mode, or take the place of a link such as /bin.
void Initramfs::add(const std::string& name, const Contents& data) {
    const fs::path place = fs::path(name).lexically_normal();
    if (!place.is_absolute() || !place.has_filename())
        throw kit::InputError("'{}' is no place for a file in the initramfs; write it like /bin/program", name);
    fs::path folder;
    for (const fs::path& part : place.relative_path().parent_path()) {
        const auto [entry, is_new] = modes_.emplace(folder /= part, S_IFDIR | 0755);
        if (is_new)
            append_entry(archive_, folder, entry->second);
        else if (!S_ISDIR(entry->second) && !S_ISLNK(entry->second))
            throw kit::InputError("{}: /{} is a file in the initramfs; choose another place", name, folder.string());
    }
    unsigned& mode = modes_[place.relative_path()];
    if (S_ISDIR(mode))
        throw kit::InputError("{0}: it is a folder in the initramfs; name the file too, like {0}/program", name);
    append_entry(archive_, place.relative_path(), mode = S_IFREG | 0755, data);
}

void Initramfs::finish() {
    append_entry(archive_, "TRAILER!!!", 0);
}

} // namespace coffer::bench
