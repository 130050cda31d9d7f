#include "platform/inspect/drive_report.hpp"

namespace coffer::inspect {
namespace {

using Use = DriveContents::Use;
using SlotState = DriveContents::Slot::State;

constexpr std::string_view current = "current", stale = "stale", torn = "torn", damaged = "damaged",
                           bad_data = "bad data";

std::string tally(const std::map<std::string, std::uint64_t>& counts) {
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [what, count] : counts)
        parts.push_back(fmt::format("{} {}", count, what));
    return listed(parts, ", ");
}

std::string name_of(SlotState state) {
    constexpr std::array names{"free", "free with old data", "in use", "lost at the cut", "invalid"};
    return names.at(static_cast<std::size_t>(state));
}

bool is_unreadable(const DriveContents::Page& page) {
    return page.status == SSD_JOB_BAD_SPARE || page.status == SSD_JOB_DAMAGED || page.status == SSD_JOB_BAD_DATA;
}

} // namespace

DriveReport::DriveReport(const ssd::Drive& inspected)
    : drive(inspected), contents({drive.flash.array(), drive.flash.cells, drive.buffer->tags.cells,
                                  drive.retained.cells, drive.geometry, *drive.lba_size == 4_KiB}) {}

unsigned DriveReport::shift_of(std::uint32_t nsid) const {
    return nvme_sector_shift(contents.namespaces().lba_formats[nsid - 1] & 1);
}

std::string DriveReport::holds(std::uint32_t logical) const {
    switch (contents.use_of(logical)) {
    case Use::host:
        if (const std::uint32_t nsid = contents.namespace_with(logical)) {
            const std::uint64_t each = SSD_SECTORS_PER_PAGE >> shift_of(nsid);
            const std::uint64_t lba = (logical - contents.namespaces().entries[nsid - 1].first_page) * each;
            return fmt::format("NSID {} LBA {}{}", nsid, lba, each > 1 ? fmt::format("-{}", lba + each - 1) : "");
        }
        return "data of no namespace";
    case Use::record:
        return fmt::format("record, copy {}", logical - contents.host_pages());
    case Use::map:
        return fmt::format("map segment {}", logical - contents.home_of(0));
    case Use::wear:
        return "erase counts";
    case Use::padding:
        return "padding";
    default:
        return "nothing known";
    }
}

std::string DriveReport::standing_of(const Page& page) const {
    if (page.status == SSD_JOB_BAD_BLOCK)
        return "in a bad block";
    if (page.is_void && page.status != SSD_JOB_BAD_SPARE)
        return "in an unfinished word line";
    if (page.status != SSD_JOB_OK)
        return std::string(page.status == SSD_JOB_DAMAGED ? damaged : page.is_named ? bad_data : torn);
    if (contents.use_of(page.fields.logical) == Use::none)
        return "not the stock firmware's";
    if (page.fields.logical == PADDING)
        return "padding";
    const DriveContents::Mapping mapping = contents.mapping_of(page.fields.logical);
    if (!mapping.is_known)
        return "under a damaged map";
    const bool is_overlaid = contents.use_of(page.fields.logical) == Use::host && page.fields.written != 0 &&
                             (page.fields.written & ~contents.buffered(page.fields.logical)) == 0;
    return std::string(mapping.page == page.number && !is_overlaid ? current : stale);
}

std::string DriveReport::spare_areas(std::span<const Page> pages) const {
    Rows rows{{"Page", "Block", "State", "Holds", "Logical", "Sequence", "Sectors", "Damaged", "Log start", "Erases"}};
    for (const Page& page : pages) {
        auto& row = rows.emplace_back(
            std::vector{std::to_string(page.number), std::to_string(page.number / pages_per_block_),
                        standing_of(page) + (page.is_named && page.is_corrected ? ", spare area corrected" : "")});
        if (const spare& fields = page.fields; page.is_named)
            row.insert(row.end(), {holds(fields.logical), std::to_string(fields.logical),
                                   std::to_string(std::uint64_t{fields.sequence}), bit_numbers(fields.written),
                                   bit_numbers(fields.damaged), std::to_string(log_start_of(&fields)),
                                   std::to_string(fields.erases)});
    }
    return table(rows);
}

std::string DriveReport::block(std::uint64_t number) const {
    require_below("--block", number, drive.geometry.blocks(), "the drive's blocks");
    const auto block_of = [this](const Page& page) { return std::uint64_t{page.number / pages_per_block_}; };
    const auto first = std::ranges::lower_bound(contents.pages(), number, {}, block_of);
    const auto end = std::ranges::upper_bound(contents.pages(), number, {}, block_of);
    const std::string heading = fmt::format(
        "Block {}: plane {}, {}{}; {} of its {} pages are programmed\n", number, drive.geometry.plane_of(number),
        counted(drive.flash.ageing.wear_of(number), "erase"),
        drive.flash.array().is_marked_bad(number) ? ", marked bad" : "", end - first, drive.geometry.pages_in(number));
    return first == end ? heading : heading + spare_areas({first, end});
}

std::string DriveReport::page(std::uint64_t number) const {
    require_below("--page", number, drive.geometry.pages(), "the drive's physical pages");
    const Page* found = contents.find(number);
    const std::string heading =
        fmt::format("Page {}: page {} of block {}, at offset {} of the flash", number, number % pages_per_block_,
                    number / pages_per_block_, number * sizeof(ssd::NandPage));
    if (found == nullptr)
        return heading + "; blank\n";
    const ssd::NandPage cells = contents.cells_of(number);
    const bool is_segment = found->is_named && contents.use_of(found->fields.logical) == Use::map;
    return fmt::format("{}\n{}{}Spare area:\n{}Data:\n{}", heading, spare_areas({found, 1}),
                       is_segment ? fmt::format("It reflects the pages before sequence {}.\n", stamp_of(&found->fields))
                                  : "",
                       dump(cells.spare), dump(cells.data));
}

std::string DriveReport::unreadable_pages() const {
    std::vector<Page> found;
    std::ranges::copy_if(contents.pages(), std::back_inserter(found), is_unreadable);
    if (found.empty())
        return "No page is torn, and none has bad data\n";
    const auto with = [&](ssd_job_status status) { return std::ranges::count(found, status, &Page::status); };
    return fmt::format("{} torn, {} with bad data, {} with a damaged spare area\n{}",
                       counted(with(SSD_JOB_BAD_SPARE), "page"), with(SSD_JOB_BAD_DATA), with(SSD_JOB_DAMAGED),
                       spare_areas(found));
}

std::vector<std::uint32_t> DriveReport::bad_blocks() const {
    std::vector<std::uint32_t> bad;
    for (const Page& page : contents.pages())
        if (page.status == SSD_JOB_BAD_BLOCK && page.number % pages_per_block_ == 0)
            bad.push_back(page.number / pages_per_block_);
    return bad;
}

std::string DriveReport::erase_counts() const {
    constexpr std::size_t examples = 8;
    struct Blocks {
        std::uint64_t count = 0;
        std::vector<std::uint32_t> first;
    };
    const std::vector<std::uint32_t> bad = bad_blocks();
    std::map<std::uint32_t, Blocks> by_erases;
    for (std::uint32_t block = 0; block < drive.geometry.blocks(); ++block)
        if (!std::ranges::binary_search(bad, block))
            if (Blocks& alike = by_erases[drive.flash.ageing.wear_of(block)]; alike.count++ < examples)
                alike.first.push_back(block);

    Rows rows{{"Erases", "Blocks", "Which"}};
    for (const auto& [erases, alike] : by_erases)
        rows.push_back({std::to_string(erases), std::to_string(alike.count),
                        fmt::format("{}{}", fmt::join(alike.first, " "), alike.count > examples ? " ..." : "")});
    return fmt::format("Erase counts of the good blocks\n{}Bad blocks: {}\n", table(rows), listed(bad, " "));
}

std::string DriveReport::nature_of_buffer() const {
    if (*drive.buffer_kind == SSD_BUFFER_VOLATILE)
        return "volatile, so the cut emptied it";
    return fmt::format("{}{}", *drive.encryption == SSD_ENCRYPT_BEFORE_BUFFER ? "encrypted, " : "",
                       drive.guarded_buffer != nullptr
                           ? "in the chip's access-control memory (chip.img), which a thief cannot read"
                           : "in unguarded memory (flash.img), which a thief can read");
}

std::vector<std::uint8_t> DriveReport::bytes_in_slot(std::uint64_t number) const {
    std::vector<std::uint8_t> bytes(SSD_PAGE_SIZE);
    drive.buffer->slots.cells.read(number * SSD_PAGE_SIZE, bytes);
    return bytes;
}

std::string DriveReport::tags_of(const std::vector<std::uint64_t>& slots) const {
    Rows rows{{"Slot", "Tag", "State", "Holds", "Sectors", "Key", "Begins"}};
    for (const std::uint64_t number : slots) {
        const auto& [state, bits, tag] = contents.slots()[number];
        const bool is_named = state == SlotState::in_use || state == SlotState::lost;
        const std::size_t start = is_named ? std::countr_zero(tag.sectors) * SSD_SECTOR_SIZE : 0;
        rows.push_back({std::to_string(number), fmt::format("{:016x}", bits), name_of(state),
                        is_named ? holds(tag.page) : "", is_named ? bit_numbers(tag.sectors) : "",
                        !is_named                    ? ""
                        : tag.key_slot == NO_DATA    ? "trimmed"
                        : tag.key_slot == UNREADABLE ? "unreadable"
                                                     : std::to_string(tag.key_slot),
                        glimpse(ByteView(bytes_in_slot(number)).subspan(start))});
    }
    return table(rows);
}

std::string DriveReport::count_slots() const {
    std::map<std::string, std::uint64_t> counts;
    for (const DriveContents::Slot& slot : contents.slots())
        ++counts[name_of(slot.state)];
    return tally(counts);
}

std::string DriveReport::buffer() const {
    std::vector<std::uint64_t> shown;
    for (std::uint64_t number = 0; number < contents.slots().size(); ++number)
        if (contents.slots()[number].state != SlotState::clean)
            shown.push_back(number);
    return fmt::format("Buffer: {}\nSlots: {}\n{}", nature_of_buffer(), count_slots(),
                       shown.empty() ? "" : tags_of(shown));
}

std::string DriveReport::slot(std::uint64_t number) const {
    require_below("--slot", number, contents.slots().size(), "the buffer's slots");
    return fmt::format("Slot {} of the buffer: {}\n{}Data:\n{}", number, nature_of_buffer(), tags_of({number}),
                       dump(bytes_in_slot(number)));
}

std::string DriveReport::count_pages() const {
    std::map<std::string, std::uint64_t> counts;
    for (const Page& page : contents.pages()) {
        const std::string standing = standing_of(page);
        const bool is_own = standing == current && contents.use_of(page.fields.logical) != Use::host;
        ++counts[is_own ? "of the map and the record" : standing == bad_data ? "with " + standing : standing];
    }
    return tally(counts);
}

std::string DriveReport::describe_record() const {
    const std::optional<record>& own = contents.own_record();
    if (!own)
        return contents.pages().empty() ? "none yet" : "none that the stock firmware can read";
    const bool has_lock = *drive.encryption != SSD_ENCRYPT_NEVER || drive.guarded_buffer != nullptr;
    return fmt::format("{}; {}{}", counted(own->counts.power_cycles, "power cycle"),
                       own->running ? "not shut down before the last cut" : "shut down",
                       !has_lock       ? ""
                       : own->enrolled ? "; has an owner"
                                       : "; has no owner");
}

std::string DriveReport::summary() const {
    const ssd::Geometry& geometry = drive.geometry;
    const auto [least, most] = drive.flash.wear_extremes();
    Rows rows{{"Flash", fmt::format("{} of {} pages in {}, {}", counted(geometry.blocks(), "block"), pages_per_block_,
                                    counted(geometry.planes(), "plane"),
                                    *drive.encryption == SSD_ENCRYPT_NEVER ? "not encrypted by the drive"
                                                                           : "encrypted by the drive")},
              {"Pages", count_pages()},
              {"Wear", fmt::format("{} to {} erases; {}", least, most, counted(bad_blocks().size(), "bad block"))},
              {"Buffer", nature_of_buffer()},
              {"Slots", count_slots()},
              {"Record", describe_record()}};
    for (std::uint32_t nsid = 1; nsid <= SSD_MAX_NAMESPACES; ++nsid)
        if (const namespace_entry& entry = contents.namespaces().entries[nsid - 1];
            entry.state != NAMESPACE_UNALLOCATED)
            rows.push_back({fmt::format("NSID {}", nsid),
                            fmt::format("{} from logical page {}{}", counted(entry.blocks >> shift_of(nsid), "LBA"),
                                        entry.first_page, entry.state == NAMESPACE_ATTACHED ? "" : ", not attached")});
    return fmt::format("Drive {}: {}\n{}", drive.serial, kit::to_text(*geometry.capacity), table(rows));
}

} // namespace coffer::inspect
