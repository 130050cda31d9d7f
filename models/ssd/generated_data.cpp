#include "models/ssd/generated_data.hpp"

#include "firmware/abi/ssd.h"

namespace coffer::ssd {
namespace {

/// The compiler turns this into vectors because the inner loop has a fixed length and the generator is a local copy.
[[gnu::always_inline]] inline void generate_sectors(kit::Random& random, ByteSpan sectors) {
    kit::Random local = random;
    for (std::size_t first = 0; first < sectors.size(); first += SSD_SECTOR_SIZE) {
        for (std::size_t index = 0; index < SSD_SECTOR_SIZE / sizeof(std::uint64_t); ++index) {
            const std::uint64_t word = local.next();
            std::memcpy(sectors.data() + first + index * sizeof word, &word, sizeof word);
        }
    }
    random = local;
}

#ifdef __x86_64__
[[gnu::target("avx512dq")]] void generate_sectors_avx512(kit::Random& random, ByteSpan sectors) {
    generate_sectors(random, sectors);
}
#endif

constexpr std::uint64_t step = 0x9e3779b97f4a7c15; // Of the position, for each word

/// Undoes each step of SplitMix64, with the inverses of its multipliers.
std::uint64_t position_before(std::uint64_t word) {
    word = (word ^ word >> 31 ^ word >> 62) * 0x319642b2d24d8ec3;
    word = (word ^ word >> 27 ^ word >> 54) * 0x96de1b173f119089;
    return (word ^ word >> 30 ^ word >> 60) - step;
}

} // namespace

std::uint64_t position_after(std::uint64_t position, std::uint64_t sectors) {
    return position + sectors * (SSD_SECTOR_SIZE / sizeof position) * step;
}

std::optional<std::uint64_t> generator_of(ByteView bytes) {
    const auto words = part_of<std::array<std::uint64_t, 2>>(bytes);
    const std::uint64_t position = position_before(words[0]);
    kit::Random random(position);
    random.next();
    return random.next() == words[1] ? std::optional(position) : std::nullopt;
}

void fill_sectors(kit::Random& random, ByteSpan sectors) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq"))
        return generate_sectors_avx512(random, sectors);
#endif
    generate_sectors(random, sectors);
}

} // namespace coffer::ssd
