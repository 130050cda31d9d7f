#include "platform/bench/guest/terminal.hpp"

#include <csignal>
#include <poll.h>
#include <unistd.h>

namespace coffer::bench {
namespace {

/// Returns the error, if there was one.
std::exception_ptr flush_output() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0)
        return {};
    return std::make_exception_ptr(kit::InputError("standard output cannot be written; send it elsewhere"));
}

/// Standard input, as the guest's keyboard.
class Keyboard {
public:
    /// Where the keys go.
    struct Listener {
        std::function<bool()> has_room;
        std::function<void(std::string_view)> type;
        std::function<void()> input_ended;
        std::function<void(std::exception_ptr)> output_failed;
        bool is_raw; ///< The keys come one by one from a terminal, and Ctrl-A x cuts the power
        /// Having room means that it waits for keys. A command that never reads has room too.
        bool is_attentive;
    };

    Keyboard(Bench& bench, Listener listener) : bench_(bench), listener_(std::move(listener)) {
        bench.supervisor.on_silence = std::bind_front(&Keyboard::excuses_silence, this);
        if (!listener_.is_attentive)
            forward({}); // Input that is there already arrives at the same time in every run.
        timer_.set(kit::now());
    }
    Keyboard(const Keyboard&) = delete;
    Keyboard& operator=(const Keyboard&) = delete;
    ~Keyboard() { bench_.supervisor.on_silence = {}; }

private:
    static constexpr Time interval = 1ms;
    static constexpr char escape = 'A' - '@';

    /// A guest that waits for someone to type is not hung. While it idles, waiting here keeps its clock from racing
    /// ahead of the user's.
    void attend() {
        timer_.set(kit::now() + interval);
        if (const std::exception_ptr error = flush_output())
            listener_.output_failed(error);
        bench_.supervisor.heartbeat();
        const bool has_room = listener_.has_room(), waits = has_room && listener_.is_attentive;
        if (waits && open_)
            bench_.supervisor.pet();
        if (open_ && (has_room || listener_.is_raw))
            forward(waits && is_idle() ? interval : Time{});
        else if (has_room)
            listener_.input_ended();
    }

    /// A command that may be waiting for a slow pipe gives that as long in real time as it has been silent.
    bool excuses_silence(std::string& report) {
        if (!listener_.has_room() || !is_idle())
            return false;
        if (!open_) {
            report = "the guest waits for input, which has ended; end it with a command that switches the machine "
                     "off. " +
                     report;
            return false;
        }
        constexpr Time step = 100ms;
        for (Time waited{}; waited < bench_.supervisor.silence(); waited += step) {
            if (forward(step))
                return true;
            bench_.supervisor.heartbeat();
        }
        return false;
    }

    bool is_idle() const {
        return std::ranges::all_of(bench_.machine.cores(), [](auto* core) { return core->time_awake() == Time{}; });
    }

    /// Returns whether keys, or their end, came in time.
    bool forward(Time timeout) {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (poll(&input, 1, static_cast<int>(timeout / 1ms)) <= 0)
            return false;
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
        open_ ? listener_.type(typed) : listener_.input_ended();
        return true;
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
    Keyboard keyboard(bench, {.has_room = std::bind_front(&peripherals::Uart::is_listening, &uart),
                              .type = std::bind_front(&peripherals::Uart::type, &uart),
                              .input_ended = note_end,
                              .output_failed = [&](auto error) { bench.supervisor.fault(error); },
                              .is_raw = isatty(STDIN_FILENO) != 0,
                              .is_attentive = true});
    bench.guest.await([&] { return bench.guest.has_panicked() && bench.findings.alarms() > 0; }, {});
    if (!bench.guest.status())
        throw kit::Failure("{}", bench.guest.describe_panic());
    const int status = bench.guest.await_end();
    if (const std::exception_ptr error = flush_output())
        std::rethrow_exception(error);
    return status;
}

int run_at_terminal(Bench& bench, const std::vector<std::string>& words, guest_terminal terminal) {
    std::signal(SIGPIPE, SIG_IGN);
    Debian& debian = bench.debian;
    Keyboard keyboard(bench, {.has_room = std::bind_front(&Debian::wants_input, &debian),
                              .type = std::bind_front(&Debian::add_input, &debian),
                              .input_ended = std::bind_front(&Debian::end_input, &debian),
                              .output_failed = std::bind_front(&Debian::abandon, &debian),
                              .is_raw = terminal.rows > 0,
                              .is_attentive = terminal.rows > 0});
    const auto to = [&debian](std::FILE* stream) {
        return [&debian, stream](std::string_view text) {
            std::fwrite(text.data(), 1, text.size(), stream);
            if (const std::exception_ptr error = flush_output())
                debian.abandon(error);
        };
    };
    return debian.run({words, terminal, to(stdout), to(stderr)});
}

} // namespace coffer::bench
