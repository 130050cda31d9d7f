#pragma once

#include <optional>
#include <string_view>

namespace coffer::machines {

/// What a machine has beside its host.
struct Parts {
    bool drive = false;
    bool persistent_memory = false;
    bool dshield = false; ///< Between the host and its drives

    /// The name of one of the `needed` that this lacks.
    std::optional<std::string_view> lacks(Parts needed) const {
        if (needed.drive && !drive)
            return "drive";
        if (needed.persistent_memory && !persistent_memory)
            return "persistent memory";
        return std::nullopt;
    }
};

/// How software reaches its data.
enum class Interface {
    device,      ///< Blocks of the drive, or lines of persistent memory, by any path
    block_layer, ///< Blocks, through the agent's software above its driver
    files,
    objects,
};

} // namespace coffer::machines
