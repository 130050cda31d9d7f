#pragma once

#include "models/kit/error.hpp"
#include "platform/workload/input_file.hpp"

#include <optional>
#include <string>
#include <vector>

namespace coffer::workload {

/// The lines of a text file that say something, in constant memory. It hides compression, the kind of line ending,
/// byte-order marks, surrounding spaces, empty rows and comments, so no format has to know about them.
class LineReader {
public:
    static constexpr std::size_t max_line_bytes = 8192;

    explicit LineReader(const std::filesystem::path& path);

    /// Valid until the next call. None at the end of the file.
    std::optional<std::string_view> next();

    /// The number of the latest line, from 1.
    std::uint64_t number() const { return number_; }

    /// "FILE:LINE", for the latest line or an earlier one.
    std::string place() const { return place(number_); }
    std::string place(std::uint64_t line) const;

    template <typename... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
        throw kit::InputError("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
    }

    [[noreturn]] void fail_as_changed() const;

    /// Counts the latest line among those of which `what`, a literal, is true.
    void note(std::string_view what);
    /// For the user: each `what` so far, with its first place and its count.
    std::vector<std::string> notes() const;

private:
    struct Oddity {
        std::string_view what;
        std::uint64_t first_line;
        std::uint64_t count;
    };

    std::optional<std::string_view> next_raw();
    bool refill();

    std::string name_;
    InputFile file_;
    std::vector<char> buffer_;
    std::string_view unread_;
    bool drained_ = false;
    std::uint64_t number_ = 0;
    std::vector<Oddity> oddities_;
};

} // namespace coffer::workload
