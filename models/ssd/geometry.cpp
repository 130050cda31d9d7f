#include "models/ssd/geometry.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace coffer::ssd {

using enum kit::Shapes;

Geometry::Geometry(const kit::Scope& drive)
    : capacity(drive, "capacity", 8_GiB, {64_KiB, max_capacity},
               "Raw capacity of the flash, which is rounded down to whole blocks in every plane", storage),
      nand_page_size(drive, "nand.page_size", 4_KiB, {4_KiB, 32_KiB}, "Size of a NAND page; a power of two", storage),
      cell(drive, "nand.cell", Cell::slc, {"slc", "mlc", "tlc", "qlc"},
           "Kind of flash cell, which holds one, two, three or four bits", storage),
      plane_rule(drive, "nand.plane_rule", PlaneRule::any_page, {"any-page", "same-page"},
                 "Which pages the planes of a die can work on together; same-page makes their blocks one superblock",
                 storage),
      channels(drive, "nand.channels", 4, {1, 32}, "Flash channels, each a bus that its dies share", storage),
      dies_per_channel(drive, "nand.dies", 1, {1, 16}, "Flash dies on each channel", storage),
      planes_per_die(drive, "nand.planes", 4, {1, 8}, "Planes in each flash die", storage),
      nand_pages_per_block(drive, "nand.pages_per_block", bits_per_cell() == 3 ? 96 : 64, {4, 8192},
                           "NAND pages in an erase block; a multiple of a cell's bits (default for tlc: 96)", storage),
      factory_bad_blocks(drive, "nand.bad_blocks", 0, {0, 10000}, "Flash blocks that leave the factory marked bad",
                         storage),
      namespaces(drive, "namespaces", 1, {1, SSD_MAX_NAMESPACES / 2},
                 "Namespaces of a new drive, which share its space equally", storage),
      spare_nsids(drive, "spare_nsids", 0, {0, SSD_MAX_NAMESPACES / 2},
                  "Unused namespace identifiers; if there are any, the host may manage namespaces", storage),
      streams(drive, "ftl.streams", 1, {1, 2},
              "Sets of open blocks; with 2, what garbage collection moves is kept apart from the host's writes"),
      spare(drive, "ftl.spare", 0.15, {0.01, 0.9},
            "Over-provisioning: the share of the flash that the host does not see", storage),
      keep_free(drive, "ftl.keep_free", 0.05, {0, 0.5}, "Share of the flash blocks that garbage collection keeps free"),
      slc_cache(drive, "ftl.slc_cache", 0, {0, 0.5},
                "Share of the flash blocks that hold one bit in a cell, as a cache for writes", storage) {
    check_nand(drive);
    budget_ = budget_for(blocks_per_plane());
    if (budget_.fits)
        return;
    const auto name = [&](std::string_view parameter) { return drive.qualified(parameter); };
    for (std::uint64_t rows = blocks_per_plane() + 1; rows * row_size() <= max_capacity.count; rows += 1 + rows / 64)
        if (budget_for(rows).fits)
            throw kit::InputError("{}: {} leaves too few spare blocks to collect with; raise it to {}, or raise {} or "
                                  "lower {} or {}",
                                  name("capacity"), kit::to_text(*capacity), kit::to_text(Bytes{rows * row_size()}),
                                  name("ftl.spare"), name("nand.pages_per_block"), name("nand.bad_blocks"));
    throw kit::InputError("{}: {} leaves too few blocks to collect with, beyond the {} of {}{}; raise it or lower that",
                          name("ftl.spare"), *spare, *keep_free, name("ftl.keep_free"),
                          *slc_cache > 0 ? fmt::format(" and the {} of {}", *slc_cache, name("ftl.slc_cache")) : "");
}

void Geometry::check_nand(const kit::Scope& drive) const {
    if (!std::has_single_bit(nand_page_size->count))
        throw kit::InputError("{}: {} is not a power of two; use 4KiB, 8KiB, 16KiB or 32KiB",
                              drive.qualified("nand.page_size"), kit::to_text(*nand_page_size));
    if (const std::uint64_t over = *nand_pages_per_block % bits_per_cell(); over != 0)
        throw kit::InputError("{}: {} pages are not whole word lines of {}; use {}, say",
                              drive.qualified("nand.pages_per_block"), *nand_pages_per_block, bits_per_cell(),
                              *nand_pages_per_block - over + bits_per_cell());
    if (*slc_cache > 0 && *cell == Cell::slc)
        throw kit::InputError("{}: flash with one bit in a cell has no use for it; use 0, or set {}",
                              drive.qualified("ftl.slc_cache"), drive.qualified("nand.cell"));
}

Geometry::Budget Geometry::budget_for(std::int64_t rows) const {
    const std::int64_t blocks = rows * planes(), sets = static_cast<std::int64_t>(*streams);
    const auto host_pages = static_cast<std::uint32_t>(static_cast<double>(blocks * pages_per_block()) * (1 - *spare));
    const std::uint32_t pages_each = host_pages / *namespaces;
    const auto cache_rows = static_cast<std::uint32_t>(std::ceil(*slc_cache * static_cast<double>(rows)));
    const std::int64_t spare_blocks =
        blocks - ssd_blocks_filled(pages_each * *namespaces, pages_per_block(), pages_per_word_line()) -
        static_cast<std::int64_t>(*factory_bad_blocks) - std::int64_t{cache_rows} * planes();
    const std::int64_t asked_free = std::llround(*keep_free * static_cast<double>(blocks));
    const std::int64_t blocks_per_lane = 3 * (sets + 1);
    const std::uint32_t lanes = std::clamp<std::int64_t>((spare_blocks - asked_free) / blocks_per_lane, 1,
                                                         std::min<std::int64_t>(planes(), SSD_MAX_LANES));
    const std::uint32_t free_blocks = std::max<std::int64_t>(asked_free, (sets + 1) * lanes + 2);
    return {pages_each, cache_rows, lanes, free_blocks,
            pages_each > 0 && spare_blocks >= ssd_blocks_to_collect(free_blocks, sets * lanes)};
}

Geometry::Place Geometry::place_of(std::uint32_t page) const {
    const std::uint32_t block = page / pages_per_block(), plane = plane_of(block);
    const std::uint32_t nand_page = page % pages_per_block() >> std::countr_zero(pages_per_nand_page());
    if (planes_per_block() == 1)
        return {block, plane % dies(), plane / dies(), nand_page};
    return {block, plane, nand_page % planes_per_block(), nand_page / planes_per_block()};
}

/// Beside its tables, the firmware stages a word line for each drain, collector and checkpoint that is under way.
Bytes Geometry::dram_size() const {
    constexpr std::uint64_t per_page = 9, per_block = 48, per_list = 16, word_lines_per_lane = 12;
    constexpr std::uint64_t for_tasks = 32 << 20, for_largest_buffer = SSD_MAX_CORES * 6 << 20;
    const std::uint64_t tables = per_page * pages() + per_block * blocks() + per_list * pages_per_block();
    const std::uint64_t staging =
        word_lines_per_lane * (lanes() + SSD_MAX_CORES) * pages_per_word_line() * SSD_PAGE_SIZE;
    return {(((tables + staging + for_tasks + for_largest_buffer) >> 20) + 1) << 20};
}

} // namespace coffer::ssd
