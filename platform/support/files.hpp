#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace coffer::support {

/// Of a file or a folder. False, with errno set, if it fails.
bool flush_to_disk(const std::filesystem::path& path);

// These throw InputError.

/// Of up to 1 GiB.
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void write_file(const std::filesystem::path& path, std::string_view text);
/// Whatever happens meanwhile, the file is the old one or the new, whole.
void replace_file(const std::filesystem::path& path, std::string_view text);

/// In hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view text);
/// Empty unless it is a plain file that can be read.
std::string sha256_of_file(const std::filesystem::path& path);

} // namespace coffer::support
