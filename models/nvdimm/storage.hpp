#pragma once

#include "models/kit/medium.hpp"
#include "models/memory/traffic.hpp"
#include "models/nvdimm/media.hpp"

namespace coffer::nvdimm {

/// A module's media, with the buffers in front of them. Those have hold-up energy, so what they have taken is as good
/// as stored: the bytes are kept in one place, and the buffers decide only how long things take.
class Storage {
public:
    Storage(const kit::Device& owner, const memory::Layout& layout, MediaSpec& spec, memory::Traffic& traffic)
        : cells(owner, "cells", {layout.module_size() / MediaSpec::block_size, MediaSpec::block_size},
                kit::Trust::module),
          media_(owner.power(), Media(spec, [layout, &traffic](std::uint64_t address, bool written) {
                     traffic.count(layout.content_at(address), written);
                 })) {}

    kit::Medium cells;

    memory::Block peek(std::uint64_t address) const {
        memory::Block block;
        cells.read(address, bytes_of(block));
        return block;
    }

    memory::Block read(std::uint64_t address, kit::Cursor& at) {
        at.advance_to(media_->read(address, at.now()));
        return peek(address);
    }

    /// Returns when the buffers will have taken a block.
    Time book_write(std::uint64_t address, Time start) { return media_->write(address, start); }
    /// Only through kit::Power.
    void put(const memory::PlacedBlock& write) { cells.write(write.address, bytes_of(write.block)); }

    void flush(Time start) { media_->flush(start); }

private:
    kit::HeldUp<Media> media_;
};

} // namespace coffer::nvdimm
