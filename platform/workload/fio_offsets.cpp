#include "platform/workload/fio_offsets.hpp"

#include <bit>
#include <cmath>

namespace coffer::workload::fio {

Permutation::Permutation(std::uint64_t size, std::uint64_t key)
    : size_(size), key_(key), half_bits_((std::bit_width(size - 1) + 1) / 2) {}

std::uint64_t Permutation::operator()(std::uint64_t index) const {
    constexpr std::uint64_t rounds = 6;
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    do {
        std::uint64_t left = index >> half_bits_;
        std::uint64_t right = index & mask;
        for (std::uint64_t round = 0; round < rounds; ++round)
            left = std::exchange(right, left ^ (kit::Random(key_ + right * rounds + round).next() & mask));
        index = left << half_bits_ | right;
    } while (index >= size_);
    return index;
}

RandomSlots::RandomSlots(const Job& job, std::uint64_t slots, std::uint64_t seed)
    : distribution_(job.distribution), random_map_(job.random_map), slots_(slots), random_(seed),
      shuffle_(slots, random_.next()) {}

std::uint64_t RandomSlots::next() {
    // Like fio, scatter the ranks, so that popular blocks are not neighbours.
    switch (distribution_.kind) {
    case Distribution::Kind::zipf:
        return shuffle_(zipf_rank());
    case Distribution::Kind::pareto:
        return shuffle_(pareto_rank());
    case Distribution::Kind::normal:
        return shuffle_(normal_rank());
    case Distribution::Kind::zoned:
        return zoned_slot();
    case Distribution::Kind::uniform:
        break;
    }
    return random_map_ ? next_unvisited() : random_.below(slots_);
}

std::uint64_t RandomSlots::next_unvisited() {
    if (visited_ == slots_) {
        shuffle_ = Permutation(slots_, random_.next());
        visited_ = 0;
    }
    return shuffle_(visited_++);
}

/// Rejection-inversion (Hörmann and Derflinger): invert the integral of x^-theta, round to a rank, and keep the draw
/// if it falls within that rank's own weight. It needs no sum over all the ranks.
std::uint64_t RandomSlots::zipf_rank() {
    const double theta = distribution_.parameter;
    const auto ranks = static_cast<double>(slots_);
    const auto integral = [&](double x) { return std::pow(x, 1 - theta) / (1 - theta); };
    const double low = integral(1.5) - 1;
    const double high = integral(ranks + 0.5);
    for (;;) {
        const double area = low + random_.fraction() * (high - low);
        const double rank = std::clamp(std::round(std::pow(area * (1 - theta), 1 / (1 - theta))), 1.0, ranks);
        if (area >= integral(rank + 0.5) - std::pow(rank, -theta))
            return static_cast<std::uint64_t>(rank) - 1;
    }
}

/// The hottest fraction h of the blocks takes 1 - h of the accesses.
std::uint64_t RandomSlots::pareto_rank() {
    const double h = distribution_.parameter;
    return slot_at(std::pow(random_.fraction(), std::log(h) / std::log1p(-h)));
}

/// fio's bell: the mean of twelve uniform draws, blurred by a uniform draw as wide as the parameter.
std::uint64_t RandomSlots::normal_rank() {
    constexpr int draws = 12;
    double sum = 0;
    for (int draw = 0; draw < draws; ++draw)
        sum += random_.fraction();
    return slot_at(sum / draws + (random_.fraction() - 0.5) * std::min(distribution_.parameter / 100, 0.5));
}

std::uint64_t RandomSlots::zoned_slot() {
    std::uint64_t access = random_.below(100);
    double start = 0;
    auto zone = distribution_.zones.begin();
    for (; access >= zone->value; ++zone) {
        access -= zone->value;
        start += zone->percent;
    }
    return slot_at((start + random_.fraction() * zone->percent) / 100);
}

std::uint64_t RandomSlots::slot_at(double fraction) const {
    return std::min(static_cast<std::uint64_t>(std::max(fraction, 0.0) * static_cast<double>(slots_)), slots_ - 1);
}

} // namespace coffer::workload::fio
