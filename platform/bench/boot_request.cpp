#include "platform/bench/boot_request.hpp"

#include "models/kit/error.hpp"
#include "models/kit/units.hpp"
#include "platform/workload/input_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <sys/stat.h>

namespace coffer::bench {
namespace {

namespace fs = std::filesystem;
using Contents = std::vector<std::uint8_t>;

constexpr Bytes longest_file = 1_GiB;
constexpr std::size_t longest_command_line = 1023; // Linux would drop the rest.

void require_short(const fs::path& path, std::uint64_t size) {
    if (size > longest_file.count)
        throw kit::InputError("{}: it is over {}; put large files in a disk image", path.string(),
                              kit::to_text(longest_file));
}

std::ifstream opened(const fs::path& path) {
    std::error_code error;
    std::ifstream file(fs::is_regular_file(path, error) ? path : fs::path(), std::ios::binary);
    if (!file)
        throw kit::InputError("{}: it is no file that can be read; check the path", path.string());
    require_short(path, fs::file_size(path));
    return file;
}

Contents unpacked(const fs::path& path) {
    opened(path); // InputFile would speak of traces.
    workload::InputFile file(path);
    Contents contents;
    std::array<char, 65536> piece;
    while (const std::size_t length = file.read(piece)) {
        require_short(path, contents.size() + length);
        contents.insert(contents.end(), piece.begin(), piece.begin() + length);
    }
    if (contents.empty())
        throw kit::InputError("{}: it is empty", path.string());
    return contents;
}

Contents verbatim(const fs::path& path) {
    std::ifstream file = opened(path);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// From the header in Linux's Documentation/arch/riscv/boot-image-header.rst.
std::uint64_t extent_of(const fs::path& path, const Contents& image) {
    constexpr std::size_t size_at = 16, magic_at = 56;
    if (image.size() < magic_at || !text_of(image).substr(magic_at).starts_with("RSC\x05"))
        throw kit::InputError("{}: it is not a RISC-V Linux image; give arch/riscv/boot/Image, not vmlinux",
                              path.string());
    std::uint64_t size = 0;
    std::memcpy(&size, &image[size_at], sizeof size);
    return std::max<std::uint64_t>(size, image.size());
}

/// In cpio's "newc" form. Linux unpacks each of the archives that follow one another in an initramfs.
void append_entry(Contents& archive, const std::string& name, unsigned mode, ByteView data = {}) {
    const auto append = [&](ByteView bytes) {
        archive.insert(archive.end(), bytes.begin(), bytes.end());
        archive.resize((archive.size() + 3) / 4 * 4);
    };
    append({});
    append(view_of(fmt::format("070701{0:08X}{1:08X}{0:016X}{2:08X}{0:08X}{3:08X}{0:032X}{4:08X}{0:08X}{5}{6}", 0, mode,
                               1, data.size(), name.size() + 1, name, '\0')));
    append(data);
}

/// The mode of each entry, by its name.
using Modes = std::map<fs::path, unsigned>;

/// As far as the initramfs consists of such archives.
Modes entries_of(const Contents& archive) {
    constexpr std::size_t header_size = 110, mode_field = 1, size_field = 6, name_size_field = 11;
    const std::string_view text = text_of(archive);
    const auto aligned = [](std::size_t offset) { return (offset + 3) / 4 * 4; };
    Modes modes;
    for (std::size_t at = 0; (at = text.find_first_not_of('\0', at)) != text.npos && text.size() - at > header_size &&
                             text.substr(at).starts_with("07070");) {
        const auto field = [&](std::size_t index) {
            const std::string_view digits = text.substr(at + 6 + 8 * index, 8);
            std::uint32_t value = 0;
            std::from_chars(digits.begin(), digits.end(), value, 16);
            return value;
        };
        const std::string_view name = text.substr(at + header_size, field(name_size_field) - 1);
        modes[fs::path(name).lexically_normal().relative_path()] = field(mode_field);
        at = aligned(aligned(at + header_size + field(name_size_field)) + field(size_field));
    }
    return modes;
}

/// An entry for a folder that exists would change its mode, or take the place of a link such as /bin.
void append_file(Contents& archive, Modes& existing, const std::string& name, const fs::path& source) {
    const fs::path place = fs::path(name).lexically_normal();
    if (!place.is_absolute() || !place.has_filename())
        throw kit::InputError("'{}' is no place for a file in the initramfs; write it like /bin/program", name);
    fs::path folder;
    for (const fs::path& part : place.relative_path().parent_path()) {
        const auto [entry, is_new] = existing.emplace(folder /= part, S_IFDIR | 0755);
        if (is_new)
            append_entry(archive, folder, entry->second);
        else if (!S_ISDIR(entry->second) && !S_ISLNK(entry->second))
            throw kit::InputError("{}: /{} is a file in the initramfs; choose another place", name, folder.string());
    }
    unsigned& mode = existing[place.relative_path()];
    if (S_ISDIR(mode))
        throw kit::InputError("{0}: it is a folder in the initramfs; name the file too, like {0}/program", name);
    append_entry(archive, place.relative_path(), mode = S_IFREG | 0755, verbatim(source));
    require_short("the initramfs", archive.size());
}

} // namespace

board::BootFiles BootRequest::read() const {
    if (command_line.size() > longest_command_line)
        throw kit::InputError("the kernel's command line may have at most {} characters", longest_command_line);
    board::BootFiles contents{.command_line = command_line};
    if (!kernel.empty()) {
        contents.kernel = unpacked(kernel);
        contents.kernel_extent = extent_of(kernel, contents.kernel);
    }
    if (!initrd.empty())
        contents.initrd = unpacked(initrd);
    Modes existing = files.empty() ? Modes{} : entries_of(contents.initrd);
    for (const auto& [name, source] : files)
        append_file(contents.initrd, existing, name, source);
    if (!files.empty())
        append_entry(contents.initrd, "TRAILER!!!", 0);
    return contents;
}

BootRequest BootRequest::built_linux() {
    const auto variable = [](const char* name) { return fs::path(std::getenv(name) ? std::getenv(name) : ""); };
    const fs::path cache = variable("XDG_CACHE_HOME");
    const fs::path folder = (cache.empty() ? variable("HOME") / ".cache" : cache) / "coffer/linux";
    return {folder / "fw_jump.elf", folder / "Image", folder / "initramfs.cpio"};
}

} // namespace coffer::bench
