#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The framing of GDB's remote serial protocol: `$payload#checksum`.
namespace coffer::debug::gdb {

/// Takes any stream of bytes, and never holds more than `longest_packet` of them.
class PacketParser {
public:
    /// Of a payload, once it is unescaped. GDB is told of it.
    static constexpr std::size_t longest_packet = 16384;

    enum class Event {
        packet,    ///< `payload` has it, until the next call
        corrupt,   ///< One with a wrong checksum
        too_long,  ///< One over the limit, but otherwise sound
        interrupt, ///< Ctrl-C, between packets
        resend,    ///< The last reply arrived corrupt
    };

    std::optional<Event> feed(char byte);
    std::string_view payload() const { return payload_; }

private:
    enum class State { between, payload, escaped, first_digit, second_digit };

    void keep(char byte);

    State state_ = State::between;
    std::string payload_;
    bool has_overflowed_ = false;
    std::uint8_t sum_ = 0;
    char first_digit_ = 0;
};

std::string frame(std::string_view payload);

/// Nothing unless all of the text is a hexadecimal number of 64 bits at most.
std::optional<std::uint64_t> hex_number(std::string_view text);

} // namespace coffer::debug::gdb
