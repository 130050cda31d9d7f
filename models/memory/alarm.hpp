#pragma once

#include <string_view>

namespace coffer::memory {

/// Why a line was not read or written. Empty if it was.
using Alarm = std::string_view;

/// Those for an access that had no right to its line. Nothing is wrong with the line itself.
namespace denial {

inline constexpr Alarm no_key = "its file's key is not installed";
inline constexpr Alarm not_a_file = "it has the DF bit, but its page is not a file's";
inline constexpr Alarm of_a_file = "its page is a file's, and is written only with the DF bit";
inline constexpr Alarm moved = "the controller's keys were exported, or imported since the power came on";

inline bool is_one(Alarm alarm) {
    return alarm == no_key || alarm == not_a_file || alarm == of_a_file || alarm == moved;
}

} // namespace denial

} // namespace coffer::memory
