#include "platform/inspect/lba_report.hpp"

#include "models/schemes/dshield/region.hpp"

namespace coffer::inspect {
namespace {

using SlotState = DriveContents::Slot::State;

const namespace_entry& namespace_of(const DriveReport& report, Lba lba) {
    const DriveContents& contents = report.contents;
    std::vector<std::uint64_t> known;
    for (std::uint64_t nsid = 1; nsid <= SSD_MAX_NAMESPACES; ++nsid)
        if (contents.namespaces().entries[nsid - 1].state != NAMESPACE_UNALLOCATED)
            known.push_back(nsid);
    if (std::ranges::count(known, lba.nsid) == 0)
        throw kit::InputError("--nsid {}: the drive has no such namespace; it has {}", lba.nsid, listed(known, ", "));
    const namespace_entry& entry = contents.namespaces().entries[lba.nsid - 1];
    const unsigned shift = report.shift_of(lba.nsid);
    require_below("--lba", lba.number, entry.blocks >> shift, fmt::format("the LBAs of namespace {}", lba.nsid));
    if (entry.first_page + (lba.number << shift) / SSD_SECTORS_PER_PAGE >= contents.host_pages())
        throw kit::InputError("--lba {}: the drive's record is damaged, and puts it beyond the drive", lba.number);
    return entry;
}

/// One sector's history.
class Versions {
public:
    Versions(const DriveReport& report, std::uint32_t logical, unsigned sector)
        : report_(report), contents_(report.contents), logical_(logical), sector_(sector) {
        add_flash();
        add_buffer();
    }

    std::string text() const {
        Rows rows{{"", "Where", "Sequence", "Begins", "Note"}};
        for (std::size_t index = 0; index < rows_.size(); ++index) {
            rows.push_back({index == current_ ? "current" : "old"});
            rows.back().insert(rows.back().end(), rows_[index].begin(), rows_[index].end());
            if (!is_known_ && index != current_)
                rows.back().front() = "?";
        }
        return fmt::format("{}A read gives {}.\n", rows_.empty() ? "" : table(rows), outcome_);
    }

private:
    bool is_in(sector_mask sectors) const { return (sectors >> sector_ & 1) != 0; }
    std::string beginning_of(ByteView page) const { return glimpse(page.subspan(sector_ * SSD_SECTOR_SIZE)); }

    void add_flash() {
        const DriveContents::Mapping mapping = contents_.mapping_of(logical_);
        is_known_ = mapping.is_known;
        if (!is_known_)
            outcome_ = "an error: its part of the stored map is damaged";
        else if (mapping.page)
            outcome_ = fmt::format("an error: the map names page {}, which is torn or another's", *mapping.page);
        else
            outcome_ = contents_.copies_of(logical_).empty() ? "zeros: the flash has no copy, and nor has the buffer"
                                                             : "zeros: it was trimmed";
        for (const DriveContents::Page* copy : contents_.copies_of(logical_)) {
            const bool is_written = is_in(copy->fields.written);
            const char* fault = copy->status == SSD_JOB_BAD_BLOCK  ? "in a bad block"
                                : copy->is_void                    ? "in an unfinished word line"
                                : copy->status == SSD_JOB_BAD_DATA ? "bad data"
                                : copy->status == SSD_JOB_DAMAGED  ? "damaged"
                                : is_in(copy->fields.damaged)      ? "marked as damaged"
                                                                   : nullptr;
            const std::string where = fmt::format("page {}", copy->number);
            if (mapping.page == copy->number) {
                current_ = rows_.size();
                outcome_ = fault != nullptr ? fmt::format("an error: {}, {}", where, fault)
                           : is_written     ? "the copy in " + where
                                            : "zeros: its page lacks this sector";
            }
            rows_.push_back({where, std::to_string(std::uint64_t{copy->fields.sequence}),
                             is_written ? beginning_of(contents_.cells_of(copy->number).data) : "",
                             fault != nullptr ? fault
                             : is_written     ? ""
                                              : "lacks this sector"});
        }
    }

    /// A cut can leave a sector in two slots, before its write was acknowledged. The firmware then takes the last that
    /// was not lost.
    void add_buffer() {
        bool is_held = false;
        for (std::size_t number = 0; number < contents_.slots().size(); ++number) {
            const DriveContents::Slot& slot = contents_.slots()[number];
            const bool is_lost = slot.state == SlotState::lost, is_trim = slot.tag.key_slot == NO_DATA;
            const bool is_spoilt = slot.tag.key_slot == UNREADABLE;
            if (is_lost && slot.tag.page >= contents_.host_pages()) {
                is_known_ = false;
                current_.reset();
                outcome_ = "nothing: the buffer's tags were lost at the cut, and the drive will refuse I/O";
                return;
            }
            if ((!is_lost && slot.state != SlotState::in_use) || slot.tag.page != logical_ || !is_in(slot.tag.sectors))
                continue;
            const std::string where = fmt::format("slot {}", number);
            if (is_known_ && !(is_lost && is_held)) {
                current_ = rows_.size();
                outcome_ = is_lost     ? fmt::format("an error: {} was lost at the cut", where)
                           : is_spoilt ? "an error: the host has marked it as unreadable"
                           : is_trim   ? "zeros: it was trimmed"
                                       : "the copy in " + where;
            }
            is_held |= !is_lost;
            rows_.push_back({where, "",
                             is_lost || is_trim || is_spoilt ? "" : beginning_of(report_.bytes_in_slot(number)),
                             is_lost     ? "lost at the cut"
                             : is_spoilt ? "unreadable"
                             : is_trim   ? "trimmed"
                                         : ""});
        }
    }

    const DriveReport& report_;
    const DriveContents& contents_;
    std::uint32_t logical_;
    unsigned sector_;
    Rows rows_;
    std::optional<std::size_t> current_;
    bool is_known_ = true;
    std::string outcome_;
};

std::string about_dshield(const ssd::Drive& drive, const namespace_entry& entry, Lba lba) {
    const dshield::Region region{.namespaces = *drive.geometry.namespaces, .blocks = entry.blocks};
    if (!region.has(lba.nsid))
        return fmt::format(
            "This namespace is D-Shield's, and hidden from the host: a label, then from LBA {} the fused "
            "blocks, then their tree.\n",
            dshield::Region::fused_lba);
    const std::uint64_t sector = region.extent_of(lba.nsid).first + lba.number;
    return fmt::format("D-Shield encrypts it under the same LBA, and checks what the drive gives. Its counter and MAC "
                       "are entry {} of\nthe fused block at --nsid {} --lba {}, unless nvram.img has newer ones.\n",
                       sector % dshield::FusedBlock::sectors, region.metadata_nsid(),
                       region.lba_of(0, sector / dshield::FusedBlock::sectors));
}

/// Its data are the last whole pages of a namespace.
std::string about_crypt_integrity(const ssd::Drive& drive, const namespace_entry& entry, Lba lba,
                                  const Layers& layers) {
    std::string text = "This is the drive's LBA: crypt-integrity puts a superblock, a journal and tags before the "
                       "host's data, and encrypts them.\n";
    if (!layers.dshield && entry.blocks == drive.geometry.sectors_per_namespace() && layers.host_blocks > 0 &&
        layers.host_blocks < entry.blocks) {
        const std::uint64_t start = entry.blocks - layers.host_blocks;
        if (lba.number >= start)
            text += fmt::format("It is the host's LBA {}. ", lba.number - start);
        if (lba.number < layers.host_blocks)
            text += fmt::format("The host's LBA {} is at --lba {}. ", lba.number, start + lba.number);
    }
    return text + "A recent write may be in the journal alone.\n";
}

} // namespace

std::string describe_lba(const DriveReport& report, Lba lba, const Layers& layers) {
    const namespace_entry& entry = namespace_of(report, lba);
    const std::uint64_t first_sector = lba.number << report.shift_of(lba.nsid);
    const std::uint32_t logical = entry.first_page + first_sector / SSD_SECTORS_PER_PAGE;
    const unsigned sector = first_sector % SSD_SECTORS_PER_PAGE;
    std::string text = fmt::format("LBA {} of namespace {}: sector {} of logical page {}\n{}", lba.number, lba.nsid,
                                   sector, logical, Versions(report, logical, sector).text());

    if ((report.contents.buffered(logical) >> sector & 1) != 0)
        text += fmt::format("The buffer is {}.\n", report.nature_of_buffer());
    if (const auto torn = std::ranges::count(report.contents.pages(), SSD_JOB_BAD_SPARE, &DriveContents::Page::status))
        text += fmt::format("The drive has {}, which may have been meant for any LBA.\n", counted(torn, "torn page"));
    if (layers.dshield)
        text += about_dshield(report.drive, entry, lba);
    if (layers.block_layer == "crypt")
        text += "The host's crypt layer encrypts it, under the same LBA.\n";
    if (layers.block_layer == "crypt-integrity")
        text += about_crypt_integrity(report.drive, entry, lba, layers);
    return text;
}

} // namespace coffer::inspect
