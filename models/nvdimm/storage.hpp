#pragma once

#include "models/kit/medium.hpp"
#include "models/memory/banks.hpp"
#include "models/memory/traffic.hpp"
#include "models/nvdimm/media.hpp"
#include "models/nvdimm/media_probe.hpp"

#include <variant>

namespace coffer::nvdimm {

/// What all the modules' storage has in common. It has buffers as Optane does, or else banks of PCM as a DDR device.
struct StorageSpec {
    StorageSpec(const kit::Scope& scope, const Profile& profile)
        : traffic(scope, "media.", profile.has_banks ? "64-byte blocks" : "256-byte blocks", 5) {
        if (profile.has_banks)
            banks.emplace(scope, memory::BankSpec::pcm);
        else
            media.emplace(scope, profile);
    }

    memory::Traffic traffic;
    std::optional<MediaSpec> media;
    std::optional<memory::BankSpec> banks;
};

/// A module's media, with the buffers in front of them. Those have hold-up energy, so what they have taken is as good
/// as stored: the bytes are kept in one place, and the buffers decide only how long things take.
class Storage {
public:
    Storage(const kit::Device& owner, const memory::Layout& layout, StorageSpec& spec)
        : cells(owner, "cells", {layout.module_size() / MediaSpec::block_size, MediaSpec::block_size},
                kit::Trust::module),
          count_([layout, &spec](std::uint64_t address, bool written) {
              spec.traffic.count(layout.content_at(address), written);
          }),
          probe_(owner),
          timing_(owner.power(),
                  spec.media ? Timing(Media(*spec.media, count_, std::bind_front(&MediaProbe::block_moved, &probe_)))
                             : Timing(memory::Banks(*spec.banks))) {}

    kit::Medium cells;

    memory::Block peek(std::uint64_t address) const {
        memory::Block block;
        cells.read(address, bytes_of(block));
        return block;
    }

    memory::Block read(std::uint64_t address, kit::Cursor& at) {
        at.advance_to(book(address, false, at.now(), at.flow()));
        return peek(address);
    }

    /// Returns when the buffers will have taken a block.
    Time book_write(std::uint64_t address, Time start, kit::Flow flow = 0) { return book(address, true, start, flow); }
    /// Only through kit::Power.
    void put(const memory::PlacedBlock& write) { cells.write(write.address, bytes_of(write.block)); }

    void flush(Time start) {
        if (Media* media = std::get_if<Media>(&*timing_))
            media->flush(start);
    }

private:
    using Timing = std::variant<Media, memory::Banks>;

    Time book(std::uint64_t address, bool writing, Time start, kit::Flow flow) {
        if (Media* media = std::get_if<Media>(&*timing_)) {
            probe_.line_asked(address, writing, flow);
            return writing ? media->write(address, start) : media->read(address, start);
        }
        count_(address, writing);
        const Time end = std::get<memory::Banks>(*timing_).access(address, memory::line_size, writing, start);
        probe_.show(address, writing, start, end, flow);
        return end;
    }

    Media::Traffic count_;
    MediaProbe probe_;
    kit::HeldUp<Timing> timing_;
};

} // namespace coffer::nvdimm
