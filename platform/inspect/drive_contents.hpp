#pragma once

#include "firmware/abi/ssd_media.h"
#include "models/ssd/nand_array.hpp"

#include <map>
#include <optional>

namespace coffer::inspect {

/// A drive's flash and buffer, as the stock firmware will understand them at its next power-on.
class DriveContents {
public:
    struct Media {
        const ssd::NandArray& array;
        const ssd::NandCells& cells;
        const kit::SparseStore &tags, &retained;
        const ssd::Geometry& geometry;
        std::uint8_t lba_format; ///< Of a new drive
    };

    /// A physical page that is not blank.
    struct Page {
        std::uint32_t number;
        ssd_job_status status; ///< Of a read
        bool is_named;         ///< Its spare area can be believed; of a damaged one, the logical page and sequence
        bool is_corrected;     ///< But only after error correction
        spare fields;
        bool is_void = false; ///< Its word line was not finished
    };

    enum class Use { host, record, map, wear, padding, none };
    /// Where the map puts a logical page.
    struct Mapping {
        bool is_known; ///< Not if its part of the map is damaged
        std::optional<std::uint32_t> page;
    };

    struct Slot {
        enum class State { clean, stale, in_use, lost, invalid };

        State state;
        std::uint64_t bits;
        slot_tag tag;
    };

    /// Reads each page that is not blank, once.
    explicit DriveContents(const Media& media);

    /// In order of their numbers.
    const std::vector<Page>& pages() const { return pages_; }
    const Page* find(std::uint32_t number) const;
    ssd::NandPage cells_of(std::uint32_t number) const;
    /// Oldest first.
    std::span<const Page* const> copies_of(std::uint32_t logical) const;

    std::uint32_t host_pages() const { return *media_.geometry.namespaces * media_.geometry.pages_per_namespace(); }
    std::uint32_t home_of(std::uint32_t segment) const { return first_home_ + segment; }
    Use use_of(std::uint32_t logical) const;
    /// The logical page must have a use.
    Mapping mapping_of(std::uint32_t logical) const;

    const std::vector<Slot>& slots() const { return slots_; }
    /// The sectors of a host's page that slots hold, or have lost.
    sector_mask buffered(std::uint32_t logical) const;

    /// None if the drive has yet to store one, or has lost it.
    const std::optional<record>& own_record() const { return record_; }
    /// The record's, or else those of a new drive.
    const namespace_table& namespaces() const { return namespaces_; }
    /// The NSID that has a logical page, or zero.
    std::uint32_t namespace_with(std::uint32_t logical) const;

private:
    void read_pages();
    void void_unfinished_word_lines();
    void name_damaged_pages();
    void read_tags();
    void read_record();
    /// Of those from a sequence on that lie in good blocks.
    std::optional<std::uint32_t> newest_copy(std::uint32_t logical, std::uint64_t since) const;
    Mapping home_page_of(std::uint32_t segment) const;

    Media media_;
    std::uint32_t first_home_, root_;
    std::vector<Page> pages_;
    std::vector<const Page*> by_logical_;
    std::vector<Slot> slots_;
    std::map<std::uint32_t, sector_mask> buffered_;
    std::optional<record> record_;
    namespace_table namespaces_{};
};

} // namespace coffer::inspect
