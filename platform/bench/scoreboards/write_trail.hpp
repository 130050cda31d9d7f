#pragma once

#include "models/kit/units.hpp"

#include <functional>
#include <map>
#include <optional>

namespace coffer::bench {

/// Follows writes from their acknowledgement to the flash, up to a power cut. If software then fails its own check,
/// this says which write it missed. Only a block that it has read can have made it fail, so only those are considered.
class WriteTrail {
public:
    struct Block {
        unsigned drive;
        std::uint32_t nsid;
        std::uint64_t lba;
        auto operator<=>(const Block&) const = default;
    };
    /// The drive's own number for the page that holds a block, if that is known.
    using LogicalPage = std::function<std::optional<std::uint32_t>(const Block&)>;

    explicit WriteTrail(std::function<Time()> clock) : clock_(std::move(clock)) {}

    // These count only before the cut.
    void acknowledged(const Block& first, std::uint32_t blocks, bool durable);
    void flushed(unsigned drive);
    void programmed(unsigned drive, std::uint32_t logical_page, std::uint32_t page);

    void cut();
    /// After the cut, a read has found something older than what was acknowledged.
    void found_missing(const Block& block);
    bool has_found_missing() const { return missing_.has_value(); }

    /// `buffer` says what kind of write buffer the drives have, as in "its volatile write buffer".
    std::string explain(const LogicalPage& logical_page, std::string_view buffer) const;

private:
    struct Write {
        Block first;
        std::uint32_t blocks;
        bool durable;
        Time acknowledged;
    };
    struct Program {
        std::uint32_t page;
        Time time;
    };

    std::string when(Time time) const;
    std::string explain_missing(const Block& block, const LogicalPage& logical_page, std::string_view buffer) const;

    std::function<Time()> clock_;
    std::map<std::pair<Block, std::uint32_t>, Write> writes_; ///< The latest with each start and length
    std::map<std::pair<unsigned, std::uint32_t>, Program> programs_;
    std::map<unsigned, Time> flushes_;
    std::optional<Time> last_write_, cut_;
    std::optional<Block> missing_;
    std::uint64_t reads_with_missing_ = 0;
};

} // namespace coffer::bench
