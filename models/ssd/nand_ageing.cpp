#include "models/ssd/nand_ageing.hpp"

#include "models/kit/random.hpp"

#include <cmath>

namespace coffer::ssd {

NandAgeing::NandAgeing(const kit::Device& flash, const Geometry& geometry)
    : PowerClient(flash.power()),
      endurance(flash, "endurance", 100'000, {1, 10'000'000}, "Erases that a flash block survives"),
      cache_endurance(flash, "slc_endurance", 100'000, {1, 10'000'000},
                      "Erases that a block of the SLC cache survives"),
      ecc_bits(flash, "ecc_bits", 0, {0, 4096},
               "Bit errors that the controller corrects in 4 KiB; with 0, the cells make none"),
      errors_when_new(flash, "rber.new", 2e-4, {0, 0.5}, "Raw bit error rate of fresh data in a new flash block"),
      errors_by_wear(flash, "rber.wear", 3e-3, {0, 0.5},
                     "Raw bit error rate that wear has added at a block's endurance; it grows with the square"),
      errors_by_retention(flash, "rber.retention", 5e-3, {0, 0.5},
                          "Raw bit error rate that a year adds to a worn-out block; a new one gets a tenth"),
      errors_by_disturbance(flash, "rber.disturb", 5e-3, {0, 1000},
                            "Raw bit error rate that a million reads of a NAND block add to its pages"),
      geometry_(geometry),
      wear_(flash, "wear", {geometry.blocks() / per_chunk + 1, per_chunk * sizeof(std::uint32_t)}, kit::Trust::drive),
      history_(flash, "history", {geometry.blocks() / per_chunk + 1, per_chunk * sizeof(History)}, kit::Trust::drive),
      late_programs_(
          flash, "late_programs",
          {geometry.pages() / geometry.pages_per_program() / per_chunk + 1, per_chunk * sizeof(std::uint64_t)},
          kit::Trust::drive) {}

ByteView NandAgeing::entry(const kit::SparseStore& table, std::uint32_t index, std::size_t size) {
    static constexpr std::array<std::uint8_t, sizeof(History)> zeros{};
    const ByteView chunk = table.find(index / per_chunk);
    return chunk.empty() ? ByteView(zeros) : chunk.subspan(index % per_chunk * size);
}

std::uint64_t NandAgeing::next_worn(std::uint32_t block) const {
    return std::max<std::uint64_t>(block, wear_.next_present(block / per_chunk) * per_chunk);
}

bool NandAgeing::note_erase(std::uint32_t block) {
    const std::uint32_t wear = wear_of(block) + 1;
    wear_.write(std::uint64_t{block} * sizeof wear, bytes_of(wear));
    return wear <= *(geometry_.is_cache(block) ? cache_endurance : endurance);
}

void NandAgeing::set_history(std::uint32_t block, History history) {
    history_.write(std::uint64_t{block} * sizeof history, bytes_of(history));
}

void NandAgeing::note_program(std::uint32_t page) {
    constexpr std::uint64_t hour = 3600;
    if (*ecc_bits == 0)
        return;
    const std::uint32_t block = page / geometry_.pages_per_block();
    const std::uint64_t now = seconds_lived();
    if (page % geometry_.pages_per_block() < geometry_.pages_per_program())
        set_history(block, {now, 0});
    else if (now >= history_of(block).programmed_at + hour)
        late_programs_.write(page / geometry_.pages_per_program() * sizeof now, bytes_of(now));
}

void NandAgeing::note_sensing(std::uint32_t block) {
    if (*ecc_bits == 0)
        return;
    History history = history_of(block);
    ++history.sensings;
    set_history(block, history);
}

/// The count is Poisson's, by the normal approximation. Cells with one bit have ten times the margin.
std::uint32_t NandAgeing::errors_in(std::uint32_t page) const {
    constexpr double year = 365.25 * 24 * 3600, bits = 8 * SSD_PAGE_SIZE;
    if (*ecc_bits == 0)
        return 0;
    const std::uint32_t block = page / geometry_.pages_per_block(), erases = wear_of(block);
    const bool is_cache = geometry_.is_cache(block);
    const auto [opened_at, sensings] = history_of(block);
    const std::uint64_t programmed_at =
        std::max(opened_at,
                 part_of<std::uint64_t>(entry(late_programs_, page / geometry_.pages_per_program(), sizeof opened_at)));
    const double wear = erases / static_cast<double>(*(is_cache ? cache_endurance : endurance));
    const double years = static_cast<double>(seconds_lived() - std::min(programmed_at, seconds_lived())) / year;
    const double millions = static_cast<double>(sensings) / 1e6 / geometry_.planes_per_block();
    const double rate = *errors_when_new + *errors_by_wear * wear * wear +
                        *errors_by_retention * years * (0.1 + 0.9 * wear) + *errors_by_disturbance * millions;
    const double mean = bits * std::min(is_cache ? rate / 10 : rate, 0.5);

    kit::Random weakness(std::uint64_t{erases} << 32 | page);
    const double deviate = 2 * (weakness.fraction() + weakness.fraction() + weakness.fraction()) - 3;
    return static_cast<std::uint32_t>(std::max(mean + deviate * std::sqrt(mean), 0.0));
}

std::uint64_t NandAgeing::seconds_on() const {
    return on_since_ ? std::chrono::duration_cast<std::chrono::seconds>(kit::now() - *on_since_).count() : 0;
}

std::uint64_t NandAgeing::seconds_lived() const {
    return history_of(geometry_.blocks()).programmed_at + seconds_on();
}

void NandAgeing::add_to_life(std::uint64_t seconds) {
    if (*ecc_bits > 0)
        set_history(geometry_.blocks(), {history_of(geometry_.blocks()).programmed_at + seconds, 0});
}

void NandAgeing::bake(double days) {
    add_to_life(std::llround(days * 24 * 3600));
}

void NandAgeing::power_off() {
    add_to_life(seconds_on());
    on_since_.reset();
}

} // namespace coffer::ssd
