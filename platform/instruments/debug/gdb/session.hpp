#pragma once

#include "platform/instruments/debug/gdb/packets.hpp"
#include "platform/instruments/debug/gdb/target.hpp"

#include <set>
#include <utility>
#include <vector>

namespace coffer::debug::gdb {

/// One GDB's conversation with one target, in all-stop mode: bytes in, bytes out, and what it wants of the harts.
class Session {
public:
    enum class State { stopped, running, detached, killed };
    enum class Action { stay, run, step };
    /// In GDB's numbers, whatever the host's are.
    enum class Signal { interrupt = 2, illegal = 4, trap = 5, abort = 6, segmentation = 11 };

    struct Access {
        std::uint64_t address, size;
        bool reads, writes;
    };

    static constexpr std::size_t most_points = 4096; ///< Breakpoints and watchpoints together

    explicit Session(Target& target);

    void receive(std::string_view bytes);
    std::string take_output() { return std::exchange(output_, {}); }

    State state() const { return state_; }
    /// What was last asked of a hart.
    Action action(unsigned hart) const { return actions_[hart]; }
    /// The one that is said to have stopped when no hart is the cause.
    unsigned first_resumed() const;
    /// How many times the target has been resumed.
    std::uint64_t resumptions() const { return resumptions_; }

    bool breaks_at(std::uint64_t pc) const;
    bool has_watchpoints() const { return !watchpoints_.empty(); }

    // These are for while it is running.
    void stop(unsigned hart, Signal signal, std::string_view reason = "");
    /// For a step or a breakpoint. GDB must be told which, as it may have forgotten one that it planted for itself.
    void stop_at(unsigned hart, std::uint64_t pc);
    /// Stops if a watchpoint covers an access that is about to be made.
    void stop_if_watched(unsigned hart, const Access& access);
    void print(std::string_view text);
    void exit(int status);

private:
    /// Numbered as in the Z packets.
    enum class Type : std::uint64_t { software, hardware, write, read, access };
    struct Point {
        std::uint64_t address;
        Type type;
        std::uint64_t length;
        auto operator<=>(const Point&) const = default;
    };
    /// Nothing, if the reply is the next stop or there is none.
    using Reply = std::optional<std::string>;

    void send(std::string_view payload);
    Reply answer(std::string_view packet);
    std::string query(std::string_view packet);
    std::string monitor(std::string_view hex);
    std::optional<unsigned> hart_named(std::string_view thread) const;
    std::string select(std::string_view arguments);
    Reply resume(std::string_view actions);
    std::string read_register(std::uint64_t number) const;
    bool write_register(std::optional<std::uint64_t> number, std::string_view hex);
    bool write_registers(std::string_view hex);
    std::string read_memory(std::string_view arguments) const;
    bool write_memory(std::string_view arguments, bool is_hex);
    std::string change_point(std::string_view arguments, bool inserts);

    Target& target_;
    PacketParser parser_;
    std::string output_, last_sent_;
    bool acknowledges_ = true;
    State state_ = State::stopped;
    std::string last_stop_ = "T05thread:1;";
    unsigned selected_ = 0;
    std::vector<Action> actions_;
    std::uint64_t resumptions_ = 0;
    std::set<Point> breakpoints_, watchpoints_;
};

} // namespace coffer::debug::gdb
