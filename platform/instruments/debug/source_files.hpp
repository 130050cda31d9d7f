#pragma once

#include <filesystem>
#include <optional>

namespace coffer::debug {

/// The folder from which a relative source path of an ELF file leads to a file. For Coffer's own firmware that is the
/// checkout that it was built in, or the SDK that is installed beside it.
std::optional<std::filesystem::path> source_root(const std::filesystem::path& source, const std::filesystem::path& elf);

} // namespace coffer::debug
