#pragma once

#include <filesystem>

namespace coffer::support {

/// A file that the user named, or, for a bare name such as "agent" that Coffer ships, that one.
std::filesystem::path firmware_path(const std::string& name);

} // namespace coffer::support
