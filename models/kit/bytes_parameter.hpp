#pragma once

#include "models/kit/registry.hpp"

namespace coffer::kit {

/// Declares a parameter that is so many bytes in hexadecimal, as a key is, or else "none". Returns those bytes.
std::vector<std::uint8_t> declare_bytes(const Scope& scope, std::string_view name, std::size_t count,
                                        std::string_view help);

} // namespace coffer::kit
