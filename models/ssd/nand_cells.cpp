#include "models/ssd/nand_cells.hpp"

namespace coffer::ssd {

struct NandCells::Abridged {
    std::uint64_t position, sector;
    std::uint32_t kind;
    std::array<std::uint8_t, sizeof(NandPage) - SSD_PAGE_SIZE> trailer;
};

NandCells::NandCells(std::uint32_t blocks, std::uint32_t pages_per_block)
    : Store({std::uint64_t{blocks} * pages_per_block, sizeof(NandPage), NandPage::erased}),
      pages_per_block_(pages_per_block), bytes_(layout_), recipes_({layout_.chunks, sizeof(Abridged)}) {}

void NandCells::lay(Backdrop backdrop) {
    clear();
    backdrop_ = std::move(backdrop);
}

void NandCells::load(std::uint32_t page, NandPage& into, bool with_data) const {
    if (const ByteView found = recipes_.find(page); !found.empty()) {
        const auto [position, sector, kind, trailer] = part_of<Abridged>(found);
        std::ranges::copy(trailer, into.trailer().begin());
        if (with_data)
            recipes.make({position, sector, kind}, into.data);
    } else if (is_of_backdrop(page) && bytes_.find(page).empty()) {
        backdrop_.make(page, into, with_data);
    } else {
        const std::size_t from = with_data ? 0 : SSD_PAGE_SIZE;
        bytes_.read(std::uint64_t{page} * sizeof into + from, bytes_of(into).subspan(from));
    }
}

std::uint32_t NandCells::mark_of(std::uint32_t page) const {
    if (const ByteView found = recipes_.find(page); !found.empty())
        return part_of<std::uint32_t>(found.subspan(offsetof(Abridged, trailer)));
    if (const ByteView found = bytes_.find(page); !found.empty())
        return part_of<std::uint32_t>(found.subspan(offsetof(NandPage, mark)));
    return 0x01010101U * (is_of_backdrop(page) ? NandPage::programmed : NandPage::erased);
}

void NandCells::warm(std::uint32_t page) const {
    constexpr std::size_t line = 64;
    const ByteView cells = bytes_.find(page);
    for (std::size_t offset = 0; offset < cells.size(); offset += line)
        __builtin_prefetch(&cells[offset], 0, 2);
    recipes_.warm(std::uint64_t{page} * sizeof(Abridged), kit::SparseStore::Warm::bytes);
}

std::uint64_t NandCells::pages_present() const {
    return bytes_.chunks_present() + recipes_.chunks_present() +
           std::uint64_t{pages_per_block_} * std::ranges::count(backdrop_.blocks, true);
}

void NandCells::store(std::uint32_t page, const NandPage& content) {
    const std::optional<Recipe> recipe = recipes.recognise(content.data);
    (recipe ? bytes_ : recipes_).discard(page);
    if (!recipe)
        return bytes_.write(std::uint64_t{page} * sizeof content, bytes_of(content));
    Abridged abridged{recipe->position, recipe->sector, recipe->kind};
    std::ranges::copy(content.trailer(), abridged.trailer.begin());
    recipes_.write(std::uint64_t{page} * sizeof abridged, bytes_of(abridged));
}

ByteSpan NandCells::touch(std::uint32_t page) {
    NandPage content;
    load(page, content);
    recipes_.discard(page);
    bytes_.write(std::uint64_t{page} * sizeof content, bytes_of(content));
    return bytes_.touch(page);
}

void NandCells::erase(std::uint32_t block) {
    for (std::uint32_t page = block * pages_per_block_; page < (block + 1) * pages_per_block_; ++page) {
        bytes_.discard(page);
        recipes_.discard(page);
    }
    if (!backdrop_.blocks.empty())
        backdrop_.blocks[block] = false;
}

void NandCells::read(std::uint64_t offset, ByteSpan into) const {
    for (NandPage content; !into.empty();) {
        load(offset / sizeof content, content);
        const ByteView rest = bytes_of(content).subspan(offset % sizeof content);
        const std::size_t length = std::min(rest.size(), into.size());
        copy_bytes(rest.first(length), into.data());
        offset += length;
        into = into.subspan(length);
    }
}

void NandCells::write(std::uint64_t offset, ByteView from) {
    for (NandPage content; !from.empty();) {
        const ByteSpan rest = bytes_of(content).subspan(offset % sizeof content);
        const std::size_t length = std::min(rest.size(), from.size());
        if (length < sizeof content)
            load(offset / sizeof content, content);
        copy_bytes(from.first(length), rest.data());
        store(offset / sizeof content, content);
        offset += length;
        from = from.subspan(length);
    }
}

/// It looks nearby first, since the search of one store may run far beyond what another has.
std::uint64_t NandCells::next_present(std::uint64_t page) const {
    for (std::uint64_t near = page; near < std::min(page + pages_per_block_, layout_.chunks); ++near)
        if (has(near))
            return near;
    const auto first =
        backdrop_.blocks.begin() + std::min<std::int64_t>(page / pages_per_block_, backdrop_.blocks.size());
    const auto block = std::find(first, backdrop_.blocks.end(), true);
    return std::min({bytes_.next_present(page), recipes_.next_present(page),
                     block == backdrop_.blocks.end()
                         ? layout_.chunks
                         : std::uint64_t(block - backdrop_.blocks.begin()) * pages_per_block_});
}

void NandCells::clear() {
    bytes_.clear();
    recipes_.clear();
    backdrop_ = {};
}

} // namespace coffer::ssd
