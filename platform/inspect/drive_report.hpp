#pragma once

#include "models/ssd/drive.hpp"
#include "platform/inspect/drive_contents.hpp"
#include "platform/inspect/text.hpp"

namespace coffer::inspect {

/// A drive's flash and buffer, in words. Each part that takes a number throws InputError if it is out of range.
class DriveReport {
public:
    explicit DriveReport(const ssd::Drive& inspected);

    const ssd::Drive& drive;
    const DriveContents contents;

    std::string summary() const;
    std::string block(std::uint64_t number) const;
    std::string page(std::uint64_t number) const;
    std::string unreadable_pages() const;
    std::string erase_counts() const;
    std::string buffer() const;
    std::string slot(std::uint64_t number) const;

    /// What the buffer is, and whether a thief could see what inspect shows of it.
    std::string nature_of_buffer() const;
    std::vector<std::uint8_t> bytes_in_slot(std::uint64_t number) const;

    /// From a namespace's logical blocks to sectors.
    unsigned shift_of(std::uint32_t nsid) const;

private:
    using Page = DriveContents::Page;

    std::string holds(std::uint32_t logical) const;
    /// Current or stale, or why neither.
    std::string standing_of(const Page& page) const;
    std::string spare_areas(std::span<const Page> pages) const;
    std::string tags_of(const std::vector<std::uint64_t>& slots) const;
    std::string count_pages() const;
    std::string count_slots() const;
    std::vector<std::uint32_t> bad_blocks() const;
    std::string describe_record() const;

    std::uint32_t pages_per_block_ = drive.geometry.pages_per_block();
};

} // namespace coffer::inspect
