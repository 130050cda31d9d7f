#include "platform/inspect/drive_contents.hpp"

#include <algorithm>
#include <cstring>

namespace coffer::inspect {

DriveContents::DriveContents(const Media& media)
    : media_(media), first_home_(leaf_segments_for(host_pages()) * SEGMENT_ENTRIES),
      root_(segments_for(host_pages()) - 1) {
    read_pages();
    read_tags();
    read_record();
}

void DriveContents::read_pages() {
    const ssd::NandCells& cells = media_.cells;
    for (std::uint32_t number = 0; (number = cells.next_present(number)) < cells.layout().chunks; ++number) {
        ssd::NandPage stored, read;
        cells.load(number, stored, false);
        const ssd_job_status status = media_.array.read(number, read, true);
        // No firmware reads a bad block, but what a failed erase left in it is there for a thief.
        const bool is_named = status == SSD_JOB_BAD_BLOCK ? read.judge_data() == SSD_JOB_OK && read.mend_spare()
                                                          : status == SSD_JOB_OK || status == SSD_JOB_BAD_DATA;
        pages_.push_back({number, status, is_named, read.spare != stored.spare, std::bit_cast<spare>(read.spare)});
    }
    void_unfinished_word_lines();
    name_damaged_pages();
    for (const Page& page : pages_)
        if (page.is_named)
            by_logical_.push_back(&page);
    std::ranges::stable_sort(by_logical_, {}, [](const Page* page) {
        return std::pair(page->fields.logical, std::uint64_t{page->fields.sequence});
    });
}

void DriveContents::void_unfinished_word_lines() {
    const ssd::Geometry& geometry = media_.geometry;
    for (auto first = pages_.begin(), end = first; first != pages_.end(); first = end) {
        const std::uint32_t size = geometry.word_line_in(first->number / geometry.pages_per_block());
        const std::uint32_t beyond = first->number - first->number % geometry.pages_per_block() % size + size;
        end = std::find_if(first, pages_.end(), [&](const Page& page) { return page.number >= beyond; });
        if (std::count_if(first, end, [](const Page& page) { return page.status != SSD_JOB_BAD_SPARE; }) < size)
            std::for_each(first, end, [](Page& page) { page.is_void = true; });
    }
}

/// From the spare area of the next program, or from retained memory. The latest name of a page is the one.
void DriveContents::name_damaged_pages() {
    const auto note = [this](std::uint64_t sequence, page_name name) {
        const Page* found = name.entry != 0 ? find(name.entry - 1) : nullptr;
        if (found == nullptr || found->status != SSD_JOB_DAMAGED ||
            (found->is_named && found->fields.sequence > sequence))
            return;
        Page& page = pages_[found - pages_.data()];
        page.is_named = true;
        page.is_corrected = false;
        page.fields = {};
        page.fields.sequence = sequence;
        page.fields.logical = name.logical;
    };
    for (const Page& page : pages_)
        if (page.is_named && page.status != SSD_JOB_DAMAGED &&
            (page.fields.logical < first_home_ || page.fields.is_relative))
            note(page.fields.sequence - 1, page.fields.previous);
    retained memory{};
    media_.retained.read(0, bytes_of(memory));
    for (std::uint64_t age = 1; age <= std::min<std::uint64_t>(memory.next_sequence, RECENT_PROGRAMS); ++age)
        note(memory.next_sequence - age, *recent_program(&memory, memory.next_sequence - age));
}

void DriveContents::read_tags() {
    using enum Slot::State;
    for (std::uint64_t index = 0; index < media_.tags.layout().chunks; ++index) {
        std::uint64_t bits = 0;
        media_.tags.read(index * SSD_TAG_SIZE, bytes_of(bits));
        const auto tag = std::bit_cast<slot_tag>(bits);
        const Slot::State state = tag.sectors == 0                        ? (tag.stale != 0 ? stale : clean)
                                  : (bits & SSD_TAG_LOST) != 0            ? lost
                                  : slot_tag_is_in_use(tag, host_pages()) ? in_use
                                                                          : invalid;
        slots_.push_back({state, bits, tag});
        if (state == in_use || state == lost)
            buffered_[tag.page] |= tag.sectors;
    }
}

void DriveContents::read_record() {
    for (std::uint32_t copy = 0; copy < RECORD_COPIES; ++copy) {
        const std::optional<std::uint32_t> number = mapping_of(host_pages() + copy).page;
        const Page* page = number ? find(*number) : nullptr;
        if (page == nullptr || page->status != SSD_JOB_OK || page->fields.damaged != 0)
            continue;
        record found{};
        std::memcpy(&found, cells_of(*number).data.data(), sizeof found);
        if (found.format == MEDIA_FORMAT && (!record_ || found.saves >= record_->saves))
            record_ = found;
    }
    if (record_)
        namespaces_ = record_->namespaces;
    for (std::uint32_t index = 0; namespaces_.created == 0 && index < *media_.geometry.namespaces; ++index) {
        namespaces_.entries[index] = {.blocks = media_.geometry.sectors_per_namespace(),
                                      .first_page = index * media_.geometry.pages_per_namespace(),
                                      .state = NAMESPACE_ATTACHED};
        namespaces_.lba_formats[index] = media_.lba_format;
    }
}

const DriveContents::Page* DriveContents::find(std::uint32_t number) const {
    const auto found = std::ranges::lower_bound(pages_, number, {}, &Page::number);
    return found != pages_.end() && found->number == number ? &*found : nullptr;
}

ssd::NandPage DriveContents::cells_of(std::uint32_t number) const {
    ssd::NandPage page;
    media_.cells.load(number, page);
    return page;
}

std::span<const DriveContents::Page* const> DriveContents::copies_of(std::uint32_t logical) const {
    const auto logical_of = [](const Page* page) { return page->fields.logical; };
    return {std::ranges::lower_bound(by_logical_, logical, {}, logical_of),
            std::ranges::upper_bound(by_logical_, logical, {}, logical_of)};
}

DriveContents::Use DriveContents::use_of(std::uint32_t logical) const {
    if (logical < host_pages() + RECORD_COPIES)
        return logical < host_pages() ? Use::host : Use::record;
    if (logical >= home_of(0) && logical <= home_of(root_) + wear_pages_for(media_.geometry.blocks()))
        return logical <= home_of(root_) ? Use::map : Use::wear;
    return logical == PADDING ? Use::padding : Use::none;
}

std::optional<std::uint32_t> DriveContents::newest_copy(std::uint32_t logical, std::uint64_t since) const {
    const auto copies = copies_of(logical);
    const auto newest = std::find_if(copies.rbegin(), copies.rend(), [&](const Page* copy) {
        return copy->status != SSD_JOB_BAD_BLOCK && !copy->is_void && copy->fields.sequence >= since;
    });
    return newest != copies.rend() ? std::optional((*newest)->number) : std::nullopt;
}

/// Only the log says where the root is.
DriveContents::Mapping DriveContents::home_page_of(std::uint32_t segment) const {
    return segment == root_ ? Mapping{true, newest_copy(home_of(root_), 0)} : mapping_of(home_of(segment));
}

/// A copy that is newer than the stamp of its stored segment wins. Otherwise the segment decides, which is how a trim
/// hides the copies that it leaves on flash.
DriveContents::Mapping DriveContents::mapping_of(std::uint32_t logical) const {
    if (logical > home_of(root_))
        return {true, use_of(logical) == Use::wear ? newest_copy(logical, 0) : std::nullopt};
    const Mapping home = home_page_of(logical / SEGMENT_ENTRIES);
    const Page* segment = home.page ? find(*home.page) : nullptr;
    if (!home.is_known || (home.page && segment == nullptr))
        return {false, std::nullopt};
    if (home.page && (segment->status != SSD_JOB_OK || segment->fields.damaged != 0 ||
                      segment->fields.logical != home_of(logical / SEGMENT_ENTRIES))) {
        if (use_of(logical) != Use::host) // The drive's own pages are never trimmed.
            return {true, newest_copy(logical, 0)};
        const auto later = segment->is_named ? newest_copy(logical, segment->fields.sequence) : std::nullopt;
        return {later.has_value(), later};
    }

    if (const auto newest = newest_copy(logical, segment != nullptr ? stamp_of(&segment->fields) : 0))
        return {true, newest};
    std::uint32_t entry = 0;
    if (segment != nullptr)
        media_.cells.read(segment->number * sizeof(ssd::NandPage) + logical % SEGMENT_ENTRIES * sizeof entry,
                          bytes_of(entry));
    if (entry - 1 == LOST_PAGE)
        return {false, std::nullopt};
    return {true, entry != 0 ? std::optional(entry - 1) : std::nullopt};
}

sector_mask DriveContents::buffered(std::uint32_t logical) const {
    const auto found = buffered_.find(logical);
    return found == buffered_.end() ? 0 : found->second;
}

std::uint32_t DriveContents::namespace_with(std::uint32_t logical) const {
    for (std::uint32_t nsid = 1; nsid <= SSD_MAX_NAMESPACES; ++nsid)
        if (const namespace_entry& entry = namespaces_.entries[nsid - 1];
            entry.state != NAMESPACE_UNALLOCATED && logical >= entry.first_page &&
            std::uint64_t{logical - entry.first_page} * SSD_SECTORS_PER_PAGE < entry.blocks)
            return nsid;
    return 0;
}

} // namespace coffer::inspect
