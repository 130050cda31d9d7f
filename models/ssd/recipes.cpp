#include "models/ssd/recipes.hpp"

#include "firmware/abi/ssd.h"
#include "models/ssd/generated_data.hpp"

namespace coffer::ssd {

std::optional<Recipe> Recipes::recognise(ByteView page) const {
    const auto first_word = part_of<std::uint64_t>(page);
    Recipe recipe;
    if (const auto position = generator_of(page))
        recipe = {.position = *position, .kind = Recipe::plain};
    else if (!recent_.empty() && recent_[first_word % recent_count].first_word == first_word)
        recipe = recent_[first_word % recent_count].recipe;
    else if (first_word != 0)
        return std::nullopt;
    std::array<std::uint8_t, SSD_PAGE_SIZE> made;
    make(recipe, made);
    return std::memcmp(made.data(), page.data(), made.size()) == 0 ? std::optional(recipe) : std::nullopt;
}

void Recipes::make(const Recipe& recipe, ByteSpan page) const {
    if (recipe.kind == Recipe::zeros) {
        std::memset(page.data(), 0, page.size());
        return;
    }
    kit::Random random(recipe.position);
    fill_sectors(random, page);
    if (recipe.kind != Recipe::plain) {
        ciphers_[recipe.kind - 1]->encrypt(recipe.sector, page, SSD_SECTOR_SIZE);
        remember(recipe, page); // Garbage collection is about to program it again.
    }
}

Recipe Recipes::encrypted(std::uint64_t position, std::uint64_t sector, const std::shared_ptr<crypto::Xts>& cipher) {
    auto number = static_cast<std::uint32_t>(ciphers_.rend() - std::find(ciphers_.rbegin(), ciphers_.rend(), cipher));
    if (number == 0) {
        ciphers_.push_back(cipher);
        number = ciphers_.size();
        recent_.resize(recent_count);
    }
    return {position, sector, number};
}

void Recipes::remember(const Recipe& recipe, ByteView ciphertext) const {
    const auto first_word = part_of<std::uint64_t>(ciphertext);
    recent_[first_word % recent_count] = {first_word, recipe};
}

} // namespace coffer::ssd
