// The data that a test bench writes when it is given none: the words of a `kit::Random`, one after another.
#pragma once

#include "models/kit/random.hpp"

#include <optional>

namespace coffer::ssd {

/// Gives whole sectors the very bytes that `random.fill` would, in vectors if the host can multiply them.
void fill_sectors(kit::Random& random, ByteSpan sectors);

/// Where a generator stands after it has filled so many sectors from a position.
std::uint64_t position_after(std::uint64_t position, std::uint64_t sectors);

/// The position of a generator whose next two words are the first of these bytes, if there is one.
std::optional<std::uint64_t> generator_of(ByteView bytes);

} // namespace coffer::ssd
