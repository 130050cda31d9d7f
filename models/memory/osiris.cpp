#include "models/memory/osiris.hpp"

namespace coffer::memory {

kit::Task Osiris::recover(const Scanner& scanner, kit::Cursor& at) {
    scanner.scan(0, layout_.capacity(), [this](const PlacedBlock& line) {
        if (page_ != page_of(line.address)) {
            end_page();
            begin_page(page_of(line.address));
        }
        recover_line(line);
    });
    end_page();

    // Nothing says which pages were being written, so all data, MACs and counters are read, while the trials go on.
    const std::int64_t blocks = layout_.tree().address(1, 0) / line_size / layout_.modules();
    at.advance_to(at.now() + std::max(blocks * scanner.time_per_block, trials_ * *protection_.hash_latency));
    for (std::size_t index = 0; index < repairs_.size(); ++index) {
        queue_.post({.blocks = {repairs_[index]}, .ready = at.now()});
        if ((index + 1) % *queue_.entries == 0)
            co_await queue_.drained(at);
    }
    co_await queue_.drained(at);
}

/// Either block may have been evicted since the two were last persisted together, so one's minors stand for both.
void Osiris::begin_page(std::uint64_t page) {
    page_ = page;
    queue_.peek({layout_.counters_of(page), {&stored_.memory.block, 1}});
    if (layout_.has_file_counters())
        queue_.peek({layout_.file_counters_of(page), {&stored_.file.block, 1}});
    recovered_ = stored_;
}

void Osiris::recover_line(const PlacedBlock& ciphertext) {
    if (crypto::is_blank(ciphertext.block))
        return;
    if (const std::uint64_t address = layout_.macs_of(ciphertext.address); macs_.address != address) {
        macs_.address = address;
        queue_.peek(Lines::one(macs_));
    }
    const unsigned line = index_of(ciphertext.address);
    const std::uint64_t stored = stored_.memory.of(line).minor;
    const std::uint64_t last = std::min(stored + protection_.stop_loss() - 1, stored_.memory.largest_minor());
    for (std::uint64_t minor = stored; minor <= last; ++minor) {
        ++trials_;
        recovered_.set_minor(line, minor);
        if (cipher_.mac_of(ciphertext, recovered_) == macs_.block[line % macs_per_block]) {
            protection_.counters->recovered += minor != stored;
            return;
        }
    }
    recovered_.set_minor(line, stored); // It was shredded, or is damaged.
}

bool Osiris::advance_one_minor(Block& block, const Protection& protection, const std::function<bool()>& verifies) {
    const crypto::SplitCounters stored{block};
    for (unsigned line = 0; line < crypto::SplitCounters::lines; ++line) {
        crypto::SplitCounters tried = stored;
        crypto::Counter counter = stored.of(line);
        while (++counter.minor % protection.stop_loss() != 0 && counter.minor <= stored.largest_minor()) {
            tried.set(line, counter);
            block = tried.block;
            if (verifies())
                return true;
        }
    }
    block = stored.block;
    return false;
}

void Osiris::end_page() {
    if (page_ && recovered_.memory.block != stored_.memory.block)
        repairs_.push_back({layout_.counters_of(*page_), recovered_.memory.block});
    if (page_ && recovered_.file.block != stored_.file.block)
        repairs_.push_back({layout_.file_counters_of(*page_), recovered_.file.block});
}

} // namespace coffer::memory
