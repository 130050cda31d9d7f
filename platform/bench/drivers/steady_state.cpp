#include "platform/bench/drivers/steady_state.hpp"

#include "models/ssd/generated_data.hpp"
#include "models/ssd/nand_array.hpp"

#include <boost/integer/mod_inverse.hpp>

#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace coffer::bench {
namespace {

constexpr std::uint64_t multiplier = 0xbf58476d1ce4e5b9, inverse_multiplier = 0x96de1b173f119089;
static_assert(multiplier * inverse_multiplier == 1);
constexpr int rounds = 3;

} // namespace

SteadyState::Shuffle::Shuffle(std::uint64_t size, std::uint64_t key)
    : size_(size), mask_(std::bit_ceil(size) - 1), key_(key), half_(std::bit_width(mask_) / 2 + 1) {}

/// Each step permutes the numbers below a power of two, and all are repeated until the result is below the size.
std::uint64_t SteadyState::Shuffle::forward(std::uint64_t number) const {
    do {
        for (int round = 0; round < rounds; ++round) {
            number = (number + key_) * multiplier & mask_;
            number ^= number >> half_;
        }
    } while (number >= size_);
    return number;
}

std::uint64_t SteadyState::Shuffle::back(std::uint64_t number) const {
    do {
        for (int round = 0; round < rounds; ++round)
            number = ((number ^ number >> half_) * inverse_multiplier - key_) & mask_;
    } while (number >= size_);
    return number;
}

std::uint64_t SteadyState::lay(const ssd::Geometry& geometry, const Contents& contents, ssd::NandCells& cells) {
    const std::shared_ptr<const SteadyState> state(new SteadyState(geometry, contents, cells.recipes));
    std::vector<bool> used(geometry.blocks());
    for (std::size_t age = 0; age + 1 < state->by_age_.size(); ++age)
        used[state->by_age_[age].number] = true;
    cells.lay({used, std::bind_front(&SteadyState::make, state)});
    kit::Random unused(0);
    for (std::uint32_t block = 0; block < geometry.blocks(); ++block)
        if (!contents.erases[block])
            ssd::NandArray(cells, geometry, unused).mark_bad(block);
    return (state->by_age_.size() - 1) * geometry.pages_per_block() + 1;
}

SteadyState::SteadyState(const ssd::Geometry& geometry, Contents contents, ssd::Recipes& recipes)
    : contents_(std::move(contents)), recipes_(recipes), pages_per_block_(geometry.pages_per_block()),
      host_pages_(geometry.pages_per_namespace() * *geometry.namespaces), segments_(segments_for(host_pages_)),
      valid_pages_(host_pages_ + RECORD_COPIES + segments_), shuffle_(valid_pages_ - 1, contents_.position),
      stride_(std::llround(pages_per_block_ / std::numbers::phi)), ages_(geometry.blocks()) {
    while (std::gcd(stride_, pages_per_block_) != 1)
        ++stride_;
    inverse_stride_ = boost::integer::mod_inverse<std::int64_t>(static_cast<std::int64_t>(stride_), pages_per_block_);

    // The planes take turns, as they do under the firmware, and the last blocks of each are free.
    for (std::uint32_t row = geometry.cache_blocks(); row < geometry.blocks_per_plane(); ++row)
        for (std::uint32_t plane = 0; plane < geometry.planes(); ++plane)
            if (const std::uint32_t block = plane * geometry.blocks_per_plane() + row; contents_.erases[block])
                by_age_.push_back({block});
    if (by_age_.size() < geometry.free_blocks() + valid_pages_ / pages_per_block_ + 1)
        throw kit::InputError("the drive has too few good blocks left to be filled");
    by_age_.resize(by_age_.size() - geometry.free_blocks());
    std::ranges::reverse(by_age_);
    for (std::uint32_t age = 0; age < by_age_.size(); ++age)
        ages_[by_age_[age].number] = age;
    share_out_valid_pages();
}

/// The counts fall off exponentially with age, at the rate that makes them add up.
void SteadyState::share_out_valid_pages() {
    const std::size_t blocks = by_age_.size();
    const auto count_at = [&](std::size_t age, double rate) {
        const double share = std::exp(-rate * (static_cast<double>(age) + 0.5) / static_cast<double>(blocks));
        return std::clamp<std::uint32_t>(std::lround((pages_per_block_ + 0.5) * share), age == 0, pages_per_block_);
    };
    const auto sum_at = [&](double rate) {
        std::uint64_t sum = 0;
        for (std::size_t age = 0; age < blocks; ++age)
            sum += count_at(age, rate);
        return sum;
    };
    double rate = 0;
    for (double step = 16; step > 1e-9; step /= 2)
        rate += sum_at(rate + step) >= valid_pages_ ? step : 0;

    by_age_.emplace_back();
    for (std::size_t age = 0; age < blocks; ++age) {
        const std::uint32_t end = std::min(by_age_[age].first_rank + count_at(age, rate), valid_pages_);
        by_age_[age + 1].first_rank = end;
        age_near_.resize((std::uint64_t{end} + pages_per_block_ - 1) / pages_per_block_, age);
    }
}

/// The root has rank 0, and is the last page of the youngest block. The log starts there.
std::uint32_t SteadyState::logical_at(std::uint32_t rank) const {
    const std::uint32_t nth = rank == 0 ? valid_pages_ - 1 : shuffle_.forward(rank - 1);
    return nth < host_pages_ + RECORD_COPIES ? nth : home_of(nth - host_pages_ - RECORD_COPIES);
}

std::uint32_t SteadyState::entry_of(std::uint32_t logical) const {
    const bool is_home = logical >= home_of(0);
    if (logical >= (is_home ? home_of(segments_) : host_pages_ + RECORD_COPIES))
        return 0;
    const std::uint32_t nth = is_home ? logical - home_of(0) + host_pages_ + RECORD_COPIES : logical;
    const std::uint32_t rank = nth == valid_pages_ - 1 ? 0 : shuffle_.back(nth) + 1;
    std::uint32_t age = age_near_[rank / pages_per_block_];
    while (by_age_[age + 1].first_rank <= rank)
        ++age;
    return by_age_[age].number * pages_per_block_ + index_of(age, rank - by_age_[age].first_rank) + 1;
}

std::uint32_t SteadyState::index_of(std::uint32_t age, std::uint32_t nth) const {
    return (nth * stride_ + age + pages_per_block_ - 1) % pages_per_block_;
}

std::uint32_t SteadyState::nth_at(std::uint32_t age, std::uint32_t index) const {
    return (index + 1 + pages_per_block_ - age % pages_per_block_) * inverse_stride_ % pages_per_block_;
}

/// A page that is not valid is an old version of one of the host's that a younger block has.
std::pair<std::uint32_t, bool> SteadyState::held_at(std::uint32_t age, std::uint32_t index) const {
    const std::uint32_t first = by_age_[age].first_rank, nth = nth_at(age, index);
    if (nth < by_age_[age + 1].first_rank - first)
        return {logical_at(first + nth), true};
    const std::uint32_t newer = logical_at(kit::Random(std::uint64_t{age} << 32 | index).below(first));
    return {newer < host_pages_ ? newer : PADDING, false};
}

void SteadyState::make(std::uint32_t page, ssd::NandPage& into, bool with_data) const {
    const std::uint32_t block = page / pages_per_block_, age = ages_[block], index = page % pages_per_block_;
    const auto [logical, is_valid] = held_at(age, index);
    spare fields{};
    fields.sequence = (by_age_.size() - 2 - age) * pages_per_block_ + index + 1;
    fields.written = logical == PADDING ? 0 : ALL_SECTORS;
    fields.logical = logical;
    fields.erases = contents_.erases[block].value_or(0);
    fields.log_start = 1;
    if (logical >= home_of(0)) {
        fields.log_age = logical == home_of(segments_ - 1) ? 0 : fields.sequence - 1;
        fields.is_relative = true;
    }
    if (index > 0)
        fields.previous = {page, held_at(age, index - 1).first};
    std::ranges::copy(bytes_of(fields), into.spare.begin());
    if (with_data)
        make_data(page, logical, is_valid, into.data);
    into.seal(with_data);
}

void SteadyState::make_data(std::uint32_t page, std::uint32_t logical, bool is_valid, ByteSpan data) const {
    if (logical < host_pages_) {
        const std::uint64_t sector = std::uint64_t{logical} * SSD_SECTORS_PER_PAGE;
        const std::uint64_t position = ssd::position_after(
            contents_.position, is_valid ? sector : (std::uint64_t{host_pages_} + page) * SSD_SECTORS_PER_PAGE);
        return recipes_.make(contents_.cipher ? recipes_.encrypted(position, sector, contents_.cipher)
                                              : ssd::Recipe{.position = position, .kind = ssd::Recipe::plain},
                             data);
    }
    std::array<std::uint32_t, SEGMENT_ENTRIES> words{};
    if (logical < home_of(0))
        std::memcpy(words.data(), &contents_.own_record, sizeof contents_.own_record);
    else if (logical != PADDING)
        for (std::uint32_t index = 0; index < SEGMENT_ENTRIES; ++index)
            words[index] = entry_of((logical - home_of(0)) * SEGMENT_ENTRIES + index);
    copy_bytes(bytes_of(words), data.data());
}

} // namespace coffer::bench
