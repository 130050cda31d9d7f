#include "models/memory/foreign_sectors.hpp"

#include "models/kit/parallel.hpp"

#include <cstring>

namespace coffer::memory {
namespace {

using Descriptor = Foreign::Descriptor;

constexpr std::uint64_t sector_size = Foreign::sector_size;
constexpr Alarm forged_sector = "the block that was read into it does not match its MAC";

constexpr std::uint64_t sector_of(std::uint64_t address) {
    return address - address % sector_size;
}

constexpr LineSet lines_of_sector(std::uint64_t sector) {
    return ((LineSet{1} << Foreign::lines_per_sector) - 1) << index_of(sector);
}

/// The start of the sector with the lowest of `lines`, all of whose lines are taken out.
std::uint64_t take_sector(std::uint64_t page_address, LineSet& lines) {
    const std::uint64_t sector = sector_of(page_of(page_address) * page_size + std::countr_zero(lines) * line_size);
    lines &= ~lines_of_sector(sector);
    return sector;
}

void copy_overlap(std::uint64_t sector, std::span<const Block> plaintext, Lines into) {
    for (std::size_t index = 0; index < plaintext.size(); ++index)
        if (const std::uint64_t place = (sector + index * line_size - into.address) / line_size; place < into.size())
            into.blocks[place] = plaintext[index];
}

Descriptor descriptor_in(const PlacedBlock& line, std::uint64_t address) {
    Descriptor descriptor;
    std::memcpy(&descriptor, &bytes_of(line.block)[address - line.address], sizeof descriptor);
    return descriptor;
}

} // namespace

ForeignSectors::ForeignSectors(const kit::Device& controller, EncryptionEngine& engine, Plan plan)
    : engine_(engine), plan_(std::move(plan)),
      buffer_sectors_(controller, "foreign.buffer", 16, {1, 256}, "Verified sectors that stay on the chip"),
      adopted_(controller, "foreign.stored", "sectors", "Stored as the drive's ciphertext"),
      opened_(controller, "foreign.verified", "sectors", "Of those, verified and decrypted when they were used"),
      converted_(controller, "foreign.converted", "sectors", "Encrypted anew as a part of them was written"),
      live_(controller.power(),
            {.buffered = {*buffer_sectors_, *buffer_sectors_}, .plaintexts = std::vector<Sector>(*buffer_sectors_)}) {}

const ForeignSectors::Sector* ForeignSectors::buffered(std::uint64_t address) {
    const auto slot = live_->buffered.find(address / sector_size);
    if (!slot)
        return nullptr;
    live_->buffered.touch(*slot);
    return &live_->plaintexts[*slot];
}

kit::Task ForeignSectors::read_descriptor(std::uint64_t sector, Descriptor& descriptor, Alarm& alarm, kit::Cursor& at) {
    PlacedBlock line{line_of(descriptor_address(sector))};
    LineSet none = 0;
    co_await engine_.read(Lines::one(line), none, alarm, at);
    descriptor = descriptor_in(line, descriptor_address(sector));
}

/// Memory can change after a check, so only the copy on the chip is ever taken as verified.
kit::Task ForeignSectors::open(std::uint64_t sector, Sector& plaintext, Alarm& alarm, kit::Cursor& at) {
    if (const Sector* known = buffered(sector)) {
        plaintext = *known;
        co_return;
    }
    Descriptor descriptor;
    LineSet foreign = 0;
    const kit::Branch describing(
        at, [&](kit::Cursor& beside) { return read_descriptor(sector, descriptor, alarm, beside); });
    co_await engine_.read({sector, plaintext}, foreign, alarm, at);
    co_await describing.join(at);
    if (!alarm.empty())
        co_return;

    ++opened_;
    at.advance_to(engine_.units.open(at.now(), at.now(), plaintext.size()));
    if (foreign != lines_of_sector(sector) || !plan_.open(descriptor, bytes_of(plaintext))) {
        alarm = forged_sector;
        co_return;
    }
    const kit::TagArray::Slot slot = live_->buffered.victim(sector / sector_size);
    live_->buffered.fill(slot, sector / sector_size);
    live_->plaintexts[slot] = plaintext;
}

kit::Task ForeignSectors::read(Lines lines, Foreign* foreign, Alarm& alarm, kit::Cursor& at) {
    co_await live_->pages.acquire(page_of(lines.address));
    LineSet unopened = 0;
    if (lines.size() == 1 && buffered(lines.address) != nullptr)
        unopened = lines.set();
    else
        co_await engine_.read(lines, unopened, alarm, at);

    for (const LineSet all = unopened; unopened != 0 && alarm.empty();) {
        const std::uint64_t sector = take_sector(lines.address, unopened);
        if (foreign != nullptr && (~all & lines_of_sector(sector)) == 0) {
            const std::size_t index = (sector - lines.address) / sector_size;
            Descriptor descriptor;
            co_await read_descriptor(sector, descriptor, alarm, at);
            if ((foreign->as_stored[index] = descriptor == foreign->descriptors.at(index)))
                continue;
        }
        Sector plaintext;
        co_await open(sector, plaintext, alarm, at);
        copy_overlap(sector, plaintext, lines);
    }
    live_->pages.release(page_of(lines.address), at.scheduler());
}

/// A line of the table describes two frames of one page, so that page's lock covers it.
kit::Task ForeignSectors::write_descriptors(Lines lines, const Foreign& foreign, Alarm& alarm, kit::Cursor& at) {
    const std::uint64_t first = descriptor_address(lines.address), length = table_size_for(lines.bytes().size());
    std::array<Block, table_size_for(page_size) / line_size> room;
    const Lines table{line_of(first), std::span(room).first((first % line_size + length + line_size - 1) / line_size)};
    LineSet none = 0;
    if (table.bytes().size() > length)
        co_await engine_.read(table, none, alarm, at);
    std::memcpy(&table.bytes()[first - table.address], foreign.descriptors.data(), length);
    Time durable{};
    if (alarm.empty())
        co_await engine_.write({.lines = table, .holds_place = false}, alarm, durable, at);
}

/// A sector that does not verify is left as it is, so that the rest of it goes on failing.
kit::Task ForeignSectors::convert_partly_written(Lines lines, kit::Cursor& at) {
    if ((lines.address | lines.bytes().size()) % sector_size == 0)
        co_return;
    LineSet foreign = 0;
    co_await engine_.prefetch({.lines = lines}, crypto::Lookup::repeated, foreign, at);
    for (LineSet touched = foreign & lines.set(); touched != 0;) {
        const std::uint64_t sector = take_sector(lines.address, touched);
        if ((lines_of_sector(sector) & ~lines.set()) == 0)
            continue;
        Sector plaintext;
        Alarm alarm;
        Time durable{};
        co_await open(sector, plaintext, alarm, at);
        if (alarm.empty())
            co_await engine_.write({.lines = {sector, plaintext}, .holds_place = false}, alarm, durable, at);
        converted_ += alarm.empty();
    }
}

kit::Task ForeignSectors::write(Lines lines, const Foreign* foreign, Alarm& alarm, Time& durable, kit::Cursor& at) {
    co_await live_->pages.acquire(page_of(lines.address));
    if (foreign != nullptr) {
        adopted_ += lines.size() / Foreign::lines_per_sector;
        co_await write_descriptors(lines, *foreign, alarm, at);
    } else {
        co_await convert_partly_written(lines, at);
    }
    if (alarm.empty())
        co_await engine_.write({.lines = lines, .foreign = foreign != nullptr}, alarm, durable, at);
    for (LineSet touched = lines.set(); touched != 0;)
        if (const auto slot = live_->buffered.find(take_sector(lines.address, touched) / sector_size))
            live_->buffered.erase(*slot);
    live_->pages.release(page_of(lines.address), at.scheduler());
}

bool ForeignSectors::peek(Lines lines) {
    LineSet unopened = 0, none = 0;
    if (!engine_.peek(lines, unopened))
        return false;
    if (unopened == 0)
        return true;

    const std::uint64_t page = page_of(lines.address) * page_size;
    PageOfLines stored;
    std::array<Block, table_size_for(page_size) / line_size> table;
    LineSet foreign = 0;
    if (!engine_.peek({page, stored}, foreign) || !engine_.peek({descriptor_address(page), table}, none))
        return false;
    const auto descriptors = std::bit_cast<decltype(Foreign::descriptors)>(table);
    while (unopened != 0) {
        const std::uint64_t sector = take_sector(page, unopened);
        const Lines plaintext = Lines{page, stored}.part(index_of(sector), Foreign::lines_per_sector);
        if ((~foreign & plaintext.set()) != 0 ||
            !plan_.open(descriptors.at((sector - page) / sector_size), plaintext.bytes()))
            return false;
        copy_overlap(sector, plaintext.blocks, lines);
    }
    return true;
}

} // namespace coffer::memory
