#pragma once

#include "platform/bench/agent.hpp"

namespace coffer::bench {

/// What someone with the hardware on a workbench can do. It reaches real bytes, and only those outside a guarded chip.
class Attacker {
public:
    Attacker(machines::Machine& machine, Supervisor& supervisor, Agent& agent)
        : machine_(machine), supervisor_(supervisor), agent_(agent) {}

    /// Once data may have been changed on purpose, the scoreboard's findings are outcomes and not failures.
    bool has_tampered = false;

    /// The offset in a medium ("flash" or "buffer") of `bytes` or, as a drive scatters them, of the earliest fragment
    /// of them.
    std::optional<std::uint64_t> find(std::string_view medium, std::string_view bytes) const;
    /// With `reseal`, a flash page gets the checks that fit its new contents, as a chip programmer would give it.
    void flip(std::string_view medium, std::uint64_t offset, std::uint8_t bits, bool reseal);

    /// Returns a number for `restore`.
    std::size_t snapshot(std::string_view medium);
    void restore(std::size_t snapshot);

    /// Puts a probe on a link ("pcie"), or with an empty function takes it off.
    void tap(std::string_view link, const decltype(pcie::Link::probe)& probe);

    /// The SSD runs this firmware from its next power-on.
    void reflash(const std::filesystem::path& firmware);
    /// Moves the powered drive's cable to a host that does not have the secrets.
    void hot_plug();
    /// Forces the access-control memory's match register. False if the drive has none.
    bool glitch(Time duration);

private:
    struct Copy {
        kit::Medium* of;
        kit::SparseStore contents;
    };

    /// The one with the data first.
    std::vector<kit::Medium*> parts_of(std::string_view medium) const;
    std::vector<kit::Medium*> reachable_parts_of(std::string_view medium) const;

    machines::Machine& machine_;
    Supervisor& supervisor_;
    Agent& agent_;
    std::deque<std::vector<Copy>> snapshots_;
    std::deque<cpu::ElfImage> firmware_;
};

} // namespace coffer::bench
