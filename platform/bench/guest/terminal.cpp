#include "platform/bench/guest/terminal.hpp"

#include <csignal>
#include <poll.h>
#include <unistd.h>

namespace coffer::bench {
namespace {

void flush_output(Supervisor& supervisor) {
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        supervisor.fault(
            std::make_exception_ptr(kit::InputError("standard output cannot be written; send it elsewhere")));
}

/// Standard input, as the guest's keyboard.
class Keyboard {
public:
    /// Where the keys go.
    struct Listener {
        std::function<bool()> is_listening;
        std::function<void(std::string_view)> type;
        std::function<void()> input_ended;
        bool is_raw; ///< The keys come one by one from a terminal, and Ctrl-A x cuts the power
    };

    Keyboard(Bench& bench, Listener listener) : bench_(bench), listener_(std::move(listener)) {
        timer_.set(kit::now());
    }

    bool waits_in_vain() const { return !open_ && listener_.is_listening() && is_idle(); }

private:
    static constexpr Time interval = 1ms;
    static constexpr char escape = 'A' - '@';

    /// A guest that waits for someone to type is not hung.
    void attend() {
        timer_.set(kit::now() + interval);
        flush_output(bench_.supervisor);
        bench_.supervisor.heartbeat();
        const bool listening = listener_.is_listening();
        if (listening && open_)
            bench_.supervisor.pet();
        if (open_ && (listening || listener_.is_raw))
            forward(listening && is_idle() ? interval : Time{});
        if (listening && !open_)
            listener_.input_ended();
    }

    bool is_idle() const {
        return std::ranges::all_of(bench_.machine.cores(), [](auto* core) { return core->time_awake() == Time{}; });
    }

    /// While the machine idles, waiting here keeps its clock from racing ahead of the user's.
    void forward(Time timeout) {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (poll(&input, 1, static_cast<int>(timeout / 1ms)) <= 0)
            return;
        std::array<char, 65536> keys;
        const ssize_t length = read(STDIN_FILENO, keys.data(), keys.size());
        open_ = length > 0;
        std::string typed;
        for (const char key : std::span(keys).first(open_ ? length : 0)) {
            const bool escaped = std::exchange(after_escape_, listener_.is_raw && key == escape && !after_escape_);
            if (escaped && key == 'x')
                bench_.machine.host.finisher.finished(0);
            else if (!after_escape_)
                typed += key;
        }
        listener_.type(typed);
    }

    Bench& bench_;
    Listener listener_;
    bool open_ = true, after_escape_ = false;
    kit::Timer timer_{bench_.machine.context.scheduler, [this] { attend(); }};
};

} // namespace

int boot_at_terminal(Bench& bench, const BootRequest& request) {
    bench.guest.prints = [](char character) { std::putchar(character); };
    std::signal(SIGPIPE, SIG_IGN); // A reader that has gone is no crash.
    bench.guest.boot(request);
    peripherals::Uart& uart = bench.machine.host.uart;
    const auto note_end = [&request, polls = 0]() mutable {
        constexpr int polls_in_vain = 20;
        if (++polls == polls_in_vain && request.kernel.empty())
            fmt::print(stderr, "note: the guest listens for input, which has ended\n");
    };
    const auto keyboard =
        std::make_shared<Keyboard>(bench, Keyboard::Listener{std::bind_front(&peripherals::Uart::is_listening, &uart),
                                                             std::bind_front(&peripherals::Uart::type, &uart), note_end,
                                                             isatty(STDIN_FILENO) != 0});
    bench.supervisor.on_silence = [keyboard](std::string& report) {
        if (keyboard->waits_in_vain())
            report =
                "the guest waits for input, which has ended; end it with a command that switches the machine off. " +
                report;
        return false;
    };
    bench.guest.await([&] { return bench.guest.has_panicked() && bench.findings.alarms() > 0; }, {});
    if (!bench.guest.status())
        throw kit::Failure("{}", bench.guest.describe_panic());
    const int status = bench.guest.await_end();
    flush_output(bench.supervisor);
    return status;
}

int run_at_terminal(Bench& bench, const std::vector<std::string>& words, guest_terminal terminal) {
    std::signal(SIGPIPE, SIG_IGN);
    Debian& debian = bench.debian;
    Keyboard keyboard(bench,
                      {std::bind_front(&Debian::wants_input, &debian), std::bind_front(&Debian::add_input, &debian),
                       std::bind_front(&Debian::end_input, &debian), terminal.rows > 0});
    const auto to = [&bench](std::FILE* stream) {
        return [&bench, stream](std::string_view text) {
            std::fwrite(text.data(), 1, text.size(), stream);
            flush_output(bench.supervisor);
        };
    };
    return debian.run({words, terminal, to(stdout), to(stderr)});
}

} // namespace coffer::bench
