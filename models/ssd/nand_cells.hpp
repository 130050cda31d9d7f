#pragma once

#include "models/kit/sparse_store.hpp"
#include "models/ssd/nand_page.hpp"
#include "models/ssd/recipes.hpp"

#include <functional>

namespace coffer::ssd {

/// The bytes of the flash, a page to a chunk. Whoever reads them gets the real ones, but the host's memory does not
/// follow the capacity: a page whose data have a recipe takes 72 bytes, and one of a backdrop takes none.
class NandCells final : public kit::Store {
public:
    NandCells(std::uint32_t blocks, std::uint32_t pages_per_block);

    Recipes recipes;

    /// What whole blocks hold without having been programmed.
    struct Backdrop {
        std::vector<bool> blocks;
        /// As `load`. Each of these pages is sound.
        std::function<void(std::uint32_t page, NandPage& into, bool with_data)> make;
    };
    /// Replaces all that the cells hold.
    void lay(Backdrop backdrop);

    bool has(std::uint32_t page) const {
        return !recipes_.find(page).empty() || !bytes_.find(page).empty() || is_of_backdrop(page);
    }
    /// Without `with_data`, only the mark, the spare area and its check are sure to be filled in.
    void load(std::uint32_t page, NandPage& into, bool with_data = true) const;
    std::uint32_t mark_of(std::uint32_t page) const;
    /// Has the host fetch what a `load` of the page will need. It changes nothing.
    void warm(std::uint32_t page) const;
    std::uint64_t pages_present() const;

    void store(std::uint32_t page, const NandPage& content);
    /// A page's bytes, to be changed in place. It keeps them from now on.
    ByteSpan touch(std::uint32_t page);
    void erase(std::uint32_t block);

    void read(std::uint64_t offset, ByteSpan into) const override;
    void write(std::uint64_t offset, ByteView from) override;
    std::uint64_t next_present(std::uint64_t page) const override;
    void clear() override;

private:
    struct Abridged;

    bool is_of_backdrop(std::uint32_t page) const {
        return !backdrop_.blocks.empty() && backdrop_.blocks[page / pages_per_block_];
    }

    std::uint32_t pages_per_block_;
    // A page is in at most one of these, and then that hides the backdrop.
    kit::SparseStore bytes_, recipes_;
    Backdrop backdrop_;
};

} // namespace coffer::ssd
