#pragma once

#include <filesystem>

namespace coffer::support {

/// Where Coffer is installed. By default that is the folder above the program's own.
void set_prefix(const std::filesystem::path& prefix);

/// A file that the user named, or, for a bare name such as "agent" that Coffer ships, that one.
std::filesystem::path firmware_path(const std::string& name);
/// Likewise for a scenario or a folder of them that is not in the working folder, such as "scenarios/tour.lua".
std::filesystem::path sample_path(const std::string& name);

} // namespace coffer::support
