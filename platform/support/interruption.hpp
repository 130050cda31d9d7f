#pragma once

#include <array>
#include <csignal>

namespace coffer::support {

/// While one exists, Ctrl-C, SIGTERM and a hang-up only ask the program to stop, so that it can keep what it has.
/// Its forks take no notice of them either, as Slurm and service managers signal each process, and the children first.
class Interruption {
public:
    Interruption() {
        for (std::size_t index = 0; index < signals.size(); ++index)
            usual_[index] = std::signal(signals[index], [](int) { asked = 1; });
        if (usual_.back() == SIG_IGN) // By nohup.
            std::signal(SIGHUP, SIG_IGN);
    }
    ~Interruption() {
        for (std::size_t index = 0; index < signals.size(); ++index)
            std::signal(signals[index], usual_[index]);
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    static bool has_come() { return asked != 0; }

private:
    static constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};
    static inline volatile std::sig_atomic_t asked = 0;

    std::array<void (*)(int), signals.size()> usual_{};
};

} // namespace coffer::support
