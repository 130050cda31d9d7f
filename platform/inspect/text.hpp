#pragma once

#include "models/kit/units.hpp"
#include "platform/report/table.hpp"

#include <fmt/format.h>

namespace coffer::inspect {

using report::Rows;

/// Throws InputError unless `number` is one of the `count` that `whose` are numbered with, from zero.
void require_below(std::string_view option, std::uint64_t number, std::uint64_t count, std::string_view whose);

/// Indented columns, all aligned to the left.
std::string table(const Rows& rows);
/// "1 page", "2 pages".
std::string counted(std::uint64_t count, std::string_view noun);
/// The items, or "none".
std::string listed(const auto& items, std::string_view separator) {
    return items.empty() ? "none" : fmt::to_string(fmt::join(items, separator));
}
/// The numbers of the bits that are set, as "0-2,7".
std::string bit_numbers(std::uint8_t bits);

/// The first few bytes, in hexadecimal and as characters.
std::string glimpse(ByteView bytes);
/// All of them. A row that repeats the one before is a star.
std::string dump(ByteView bytes);

} // namespace coffer::inspect
