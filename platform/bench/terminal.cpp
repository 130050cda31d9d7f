#include "platform/bench/terminal.hpp"

#include <poll.h>
#include <unistd.h>

namespace coffer::bench {
namespace {

/// Passes on what has been typed. False at the end of the input.
bool forward_input(board::Uart& uart) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (poll(&input, 1, 1) <= 0)
        return true;
    std::array<char, 4096> typed;
    const ssize_t length = read(STDIN_FILENO, typed.data(), typed.size());
    if (length > 0)
        uart.receive({typed.data(), static_cast<std::size_t>(length)});
    return length > 0;
}

/// A guest that waits for someone to type is not hung, nor one that keeps the drive busy.
void serve_terminal(Bench& bench) {
    constexpr int polls_in_vain = 20;
    board::Uart& uart = bench.machine.host.uart;
    bool input_open = true;
    int unanswered = 0;
    for (std::uint64_t commands = 0;; sc_core::wait(kit::to_kernel(1ms))) {
        std::fflush(stdout);
        const bool listening = uart.is_listening();
        std::uint64_t fetched = 0;
        for (const ssd::Drive& drive : bench.machine.drives)
            fetched += *drive.front_end.commands;
        if (std::exchange(commands, fetched) != fetched || (listening && input_open))
            bench.supervisor.pet();
        if (listening && input_open)
            input_open = forward_input(uart);
        else if (listening && ++unanswered == polls_in_vain)
            fmt::print(stderr, "note: the guest listens for input, which has ended\n");
    }
}

} // namespace

int boot_at_terminal(Bench& bench) {
    board::Host& host = bench.machine.host;
    const auto status = std::make_shared<std::optional<int>>();
    host.finisher.finished = [status, &bench](int given) {
        *status = status->value_or(given);
        bench.supervisor.progress();
    };
    host.uart.transmit = [&bench](char character) {
        std::putchar(character);
        bench.supervisor.pet();
    };
    host.harts[0].break_at(host.firmware->entry(), [&bench] { bench.measurement.restart(); });
    // This firmware's commands do not come through the mailbox.
    bench.agent.monitor.scoreboard.forget_all();

    sc_core::sc_spawn([&bench] { serve_terminal(bench); });
    bench.machine.context.power.turn_on();
    bench.supervisor.await([&] { return status->has_value(); });
    return **status;
}

} // namespace coffer::bench
