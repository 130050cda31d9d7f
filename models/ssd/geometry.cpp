#include "models/ssd/geometry.hpp"

#include <algorithm>
#include <cmath>

namespace coffer::ssd {

using enum kit::Shapes;

Geometry::Geometry(const kit::Scope& drive)
    : capacity(drive, "capacity", 8_GiB, {64_KiB, 2048_GiB}, "Raw flash, rounded down to whole blocks in every plane",
               storage),
      channels(drive, "nand.channels", 4, {1, 32}, "Buses to the flash", storage),
      dies_per_channel(drive, "nand.dies", 1, {1, 16}, "Dies on each channel", storage),
      planes_per_die(drive, "nand.planes", 4, {1, 8}, "Planes in each die", storage),
      pages_per_block(drive, "nand.pages_per_block", 64, {4, 1024}, "Pages of 4 KiB in an erase block", storage),
      factory_bad_blocks(drive, "nand.bad_blocks", 0, {0, 10000}, "Blocks that leave the factory marked bad", storage),
      namespaces(drive, "namespaces", 1, {1, SSD_MAX_NAMESPACES}, "Namespaces, which share the space equally", storage),
      spare(drive, "ftl.spare", 0.15, {0.01, 0.9}, "Share of the flash that the host does not see", storage),
      keep_free(drive, "ftl.keep_free", 0.05, {0, 0.5}, "Share of the blocks that collection keeps erased") {
    if (blocks_per_plane() == 0)
        throw kit::InputError(
            "{}: {} is less than one block in each of the {} planes; raise it, or use fewer channels, "
            "dies, planes or pages in a block",
            drive.qualified("capacity"), kit::to_text(*capacity), planes());
    if (pages_per_namespace() == 0)
        throw kit::InputError("{}: {} namespaces do not fit; use fewer", drive.qualified("namespaces"), *namespaces);
    if (const std::int64_t needed = ssd_blocks_to_collect(free_blocks(), lanes()); spare_blocks() < needed)
        throw kit::InputError("{}: {} leaves {} of {} blocks spare, and collection needs {}; raise it or {}, or lower "
                              "{}, {} or {}",
                              drive.qualified("capacity"), kit::to_text(*capacity),
                              std::max<std::int64_t>(spare_blocks(), 0), blocks(), needed, drive.qualified("ftl.spare"),
                              drive.qualified("ftl.keep_free"), drive.qualified("nand.pages_per_block"),
                              drive.qualified("nand.bad_blocks"));
}

std::int64_t Geometry::spare_blocks() const {
    const std::int64_t filled = ssd_blocks_filled(pages_per_namespace() * *namespaces, *pages_per_block);
    return blocks() - filled - static_cast<std::int64_t>(*factory_bad_blocks);
}

std::int64_t Geometry::blocks_asked_free() const {
    return std::llround(*keep_free * blocks());
}

std::uint32_t Geometry::lanes() const {
    constexpr std::int64_t blocks_per_lane = 6;
    return std::clamp<std::int64_t>((spare_blocks() - blocks_asked_free()) / blocks_per_lane, 1,
                                    std::min<std::int64_t>(planes(), SSD_MAX_LANES));
}

std::uint32_t Geometry::free_blocks() const {
    return std::max<std::int64_t>(blocks_asked_free(), 2 * lanes() + 2);
}

Bytes Geometry::dram_size() const {
    constexpr std::uint64_t per_page = 9, per_block = 40;
    const std::uint64_t tables = per_page * pages() + per_block * blocks();
    return {((tables >> 20) + 16) << 20};
}

} // namespace coffer::ssd
