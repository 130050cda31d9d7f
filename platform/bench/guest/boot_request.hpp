#pragma once

#include "platform/machines/host/boot_files.hpp"

#include <filesystem>
#include <map>
#include <optional>

namespace coffer::bench {

/// The software that a user names for the host, in place of the agent.
struct BootRequest {
    std::string firmware;
    std::filesystem::path kernel, initrd;
    std::string command_line;
    std::map<std::string, std::filesystem::path> files; ///< To add to the initramfs, by their paths in it
    machines::BootFiles::Offers offers = {};

    /// Reads all but the firmware, and unpacks what is compressed. Throws InputError.
    machines::BootFiles read() const;

    /// What `./dev linux` builds, whether or not it has.
    static BootRequest built_linux();
};

/// Where `./dev linux` and `./dev debian` keep what they build, each in a folder of its own name.
std::filesystem::path cache_folder();

/// Which Debian guest to boot, and what to give it.
struct DebianRequest {
    std::filesystem::path folder = cache_folder() / "debian"; ///< As `./dev debian` makes it
    std::filesystem::path kernel = {};                        ///< In place of Debian's own
    std::string append = {};
    std::filesystem::path share = ".";
    bool may_change_share = false;

    /// The word that stands for the kernel of `./dev linux`.
    static constexpr std::string_view patched = "patched";

    /// What to do about it, if the guest or the kernel that is asked for has yet to be built.
    std::optional<std::string> unbuilt() const;
    BootRequest boot_request() const;
};

} // namespace coffer::bench
