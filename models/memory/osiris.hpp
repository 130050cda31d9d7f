#pragma once

#include "models/memory/freshness.hpp"
#include "models/memory/line_cipher.hpp"

namespace coffer::memory {

/// Osiris's recovery. A line's minor counter reaches memory at least with every `stop_loss`th write, so after a cut it
/// is one of so many, and the line's MAC says which. The tree is rebuilt from the result and must match the root, so
/// nothing that is found here is trusted. A cut during recovery does no harm.
class Osiris {
public:
    Osiris(Protection& protection, const LineCipher& cipher, const Layout& layout, WriteQueue& queue)
        : protection_(protection), cipher_(cipher), layout_(layout), queue_(queue) {}

    /// Ends when the counters in memory are those of the lines.
    kit::Task recover(const Scanner& scanner, kit::Cursor& at);

    /// For a block of counters in which one minor still lags, as its line or its MAC was damaged. Tries each value that
    /// each minor could have until `verifies()` accepts one, and otherwise leaves the block as it was.
    static bool advance_one_minor(Block& block, const Protection& protection, const std::function<bool()>& verifies);

private:
    void begin_page(std::uint64_t page);
    void recover_line(const PlacedBlock& ciphertext);
    void end_page();

    Protection& protection_;
    const LineCipher& cipher_;
    const Layout& layout_;
    WriteQueue& queue_;

    std::optional<std::uint64_t> page_;
    PageCounters stored_, recovered_;
    PlacedBlock macs_{};
    std::int64_t trials_ = 0;
    std::vector<PlacedBlock> repairs_;
};

} // namespace coffer::memory
