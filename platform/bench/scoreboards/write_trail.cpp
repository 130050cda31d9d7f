#include "platform/bench/scoreboards/write_trail.hpp"

#include "firmware/abi/nvme.h"

#include <fmt/core.h>

namespace coffer::bench {

void WriteTrail::acknowledged(const Block& first, std::uint32_t blocks, bool durable) {
    if (cut_)
        return;
    last_write_ = clock_();
    writes_[{first, blocks}] = {first, blocks, durable, *last_write_};
}

void WriteTrail::flushed(unsigned drive) {
    if (!cut_)
        flushes_[drive] = clock_();
}

void WriteTrail::programmed(unsigned drive, std::uint32_t logical_page, std::uint32_t page) {
    if (!cut_)
        programs_[{drive, logical_page}] = {page, clock_()};
}

void WriteTrail::cut() {
    cut_ = cut_.value_or(clock_());
}

void WriteTrail::found_missing(const Block& block) {
    if (cut_ && reads_with_missing_++ == 0)
        missing_ = block;
}

std::string WriteTrail::when(Time time) const {
    return fmt::format("at {:.6f} s ({:.1f} us before the cut)", to_ns(time) / 1e9, to_ns(*cut_ - time) / 1e3);
}

std::string WriteTrail::explain(const LogicalPage& logical_page, std::string_view buffer) const {
    if (missing_)
        return explain_missing(*missing_, logical_page, buffer) +
               (reads_with_missing_ > 1 ? fmt::format("; {} more reads missed a write", reads_with_missing_ - 1) : "");
    return fmt::format("no block that was read lacks a write that the drive had acknowledged, so any data that are "
                       "missing were last in the host's memory; the drive had acknowledged {}",
                       last_write_ ? "its last write " + when(*last_write_) : "no write during the work");
}

std::string WriteTrail::explain_missing(const Block& block, const LogicalPage& logical_page,
                                        std::string_view buffer) const {
    std::optional<Write> write;
    for (const auto& [range, each] : writes_)
        if (each.first.drive == block.drive && each.first.nsid == block.nsid &&
            block.lba - each.first.lba < each.blocks && (!write || each.acknowledged > write->acknowledged))
            write = each;
    const std::string missing = fmt::format("block {} of namespace {}{} lacks", block.lba, block.nsid,
                                            block.drive > 0 ? fmt::format(" of drive {}", block.drive) : "");
    if (!write)
        return missing + " a write that the drive had acknowledged before the work began";

    const auto logical = logical_page(block);
    const auto program = logical ? programs_.find({block.drive, *logical}) : programs_.end();
    const auto flush = flushes_.find(block.drive);
    const bool was_flushed = flush != flushes_.end() && flush->second > write->acknowledged;
    std::string stored = fmt::format("it was last stored then, in {}", buffer);
    if (program != programs_.end()) {
        const std::string place = fmt::format("flash page {}, {}", program->second.page, when(program->second.time));
        stored = (write->durable || was_flushed) && program->second.time >= write->acknowledged
                     ? "the block was last stored in " + place
                     : fmt::format("{}, and the block had last gone to {}", stored, place);
    }
    return fmt::format("{} the write of {} bytes at block {}, which the drive acknowledged {}{}; {}", missing,
                       write->blocks * NVME_BLOCK_SIZE, write->first.lba, when(write->acknowledged),
                       write->durable ? " as durable"
                       : was_flushed  ? ", before the end of a flush " + when(flush->second)
                                      : ", and which no flush followed",
                       stored);
}

} // namespace coffer::bench
