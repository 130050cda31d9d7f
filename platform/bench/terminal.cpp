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

    // A guest that waits for someone to type is not hung, nor one that keeps the drive busy.
    sc_core::sc_spawn([&bench, &host] {
        bool input_open = true;
        for (std::uint64_t commands = 0;; sc_core::wait(kit::to_kernel(1ms))) {
            std::fflush(stdout);
            const bool listening = host.uart.is_listening() && input_open;
            if (listening)
                input_open = forward_input(host.uart);
            const std::uint64_t fetched = *bench.machine.drive.front_end.commands;
            if (std::exchange(commands, fetched) != fetched || listening)
                bench.supervisor.pet();
        }
    });
    bench.machine.context.power.turn_on();
    bench.supervisor.await([&] { return status->has_value(); });
    return **status;
}

} // namespace coffer::bench
