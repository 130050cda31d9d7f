#include "platform/instruments/debug/gdb/packets.hpp"

#include <fmt/core.h>

#include <charconv>

namespace coffer::debug::gdb {
namespace {

constexpr char escape = '}', escape_mask = 0x20, control_c = 3;

} // namespace

std::optional<PacketParser::Event> PacketParser::feed(char byte) {
    if (byte == '$') { // Within a packet it would be escaped, so that one was cut short.
        *this = {};
        state_ = State::payload;
        return std::nullopt;
    }
    switch (state_) {
    case State::between:
        if (byte == control_c)
            return Event::interrupt;
        return byte == '-' ? std::optional(Event::resend) : std::nullopt;
    case State::payload:
        state_ = byte == '#' ? State::first_digit : byte == escape ? State::escaped : State::payload;
        sum_ += state_ != State::first_digit ? byte : 0;
        if (state_ == State::payload)
            keep(byte);
        break;
    case State::escaped:
        state_ = State::payload;
        sum_ += byte;
        keep(static_cast<char>(byte ^ escape_mask));
        break;
    case State::first_digit:
        state_ = State::second_digit;
        first_digit_ = byte;
        break;
    case State::second_digit:
        state_ = State::between;
        if (hex_number(std::string{first_digit_, byte}) != sum_)
            return Event::corrupt;
        return has_overflowed_ ? Event::too_long : Event::packet;
    }
    return std::nullopt;
}

void PacketParser::keep(char byte) {
    if (payload_.size() < longest_packet)
        payload_ += byte;
    else
        has_overflowed_ = true;
}

std::string frame(std::string_view payload) {
    std::string escaped;
    for (const char byte : payload) {
        if (std::string_view("$#}*").find(byte) != std::string_view::npos)
            escaped += {escape, static_cast<char>(byte ^ escape_mask)};
        else
            escaped += byte;
    }
    std::uint8_t sum = 0;
    for (const char byte : escaped)
        sum += byte;
    return fmt::format("${}#{:02x}", escaped, sum);
}

std::optional<std::uint64_t> hex_number(std::string_view text) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
    return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

} // namespace coffer::debug::gdb
