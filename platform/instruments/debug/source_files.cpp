#include "platform/instruments/debug/source_files.hpp"

#include "platform/support/firmware.hpp"

namespace coffer::debug {

namespace fs = std::filesystem;

std::optional<fs::path> source_root(const fs::path& source, const fs::path& elf) {
    std::error_code ignored;
    for (const fs::path& start : {elf, support::firmware_path("ssd"), fs::current_path(ignored)})
        for (fs::path folder = fs::weakly_canonical(start, ignored); folder.has_relative_path();
             folder = folder.parent_path())
            for (const fs::path& root : {folder, folder / "sdk"})
                if (fs::is_regular_file(root / source, ignored))
                    return root;
    return std::nullopt;
}

} // namespace coffer::debug
