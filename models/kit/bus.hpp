#pragma once

#include "models/kit/initiator_port.hpp"
#include "models/kit/target_port.hpp"

#include <deque>

namespace coffer::kit {

struct BusPlan {
    struct Window {
        std::string name;
        std::uint64_t base;
        std::uint64_t size;
        tlm::tlm_target_socket<64>* target;
        std::uint64_t seen_as = 0; ///< The address at which the target sees `base`
        bool admits_dma = true;
    };

    std::vector<tlm::tlm_initiator_socket<64>*> initiators;
    std::vector<Window> windows;
    /// Those of the initiators that carry devices' DMA. To them a window that does not admit it is not there.
    std::vector<tlm::tlm_initiator_socket<64>*> dma = {};

    /// By the name that `coffer describe` shows. Throws InputError if there is none.
    Window& window(std::string_view name);

    /// Lets the context change it, unless that has been done. The bus does so itself.
    void arrange(Context& context, std::string_view bus);
    /// Once it is arranged: the targets that it had before, some of which may have lost their windows.
    std::optional<std::vector<tlm::tlm_target_socket<64>*>> stock_targets = {};
};

/// An on-chip crossbar: it decodes addresses, and passes on transactions, debug transport and direct pointers.
/// Contention is the targets' to model.
class Bus : public Device {
public:
    using Plan = BusPlan;
    using Window = Plan::Window;

    /// Throws InputError if two windows overlap once the plan has been arranged.
    Bus(const sc_core::sc_module_name& name, Context& context, Plan plan);

    Delay latency{
        *this, "latency", 4ns, {0ns, 1us}, "Round-trip time of the bus, from an initiator to a target and back"};

    const std::vector<Window>& windows() const { return windows_; }

private:
    static constexpr std::size_t depth = 64, recent_bits = 6;

    /// A window as the decoder needs it.
    struct Route {
        std::uint64_t base, size;
        std::uint64_t seen_as;
        InitiatorPort* output;
        bool admits_dma;

        /// Where a target's address appears on the bus, held within its window.
        std::uint64_t on_bus(std::uint64_t address) const {
            return std::clamp(address, seen_as, seen_as + size - 1) - seen_as + base;
        }
    };

    /// Finds the route for `length` bytes at the transaction's address, and translates that address. Null if there is
    /// none.
    const Route* decode(Payload& payload, std::uint64_t length) const;
    Task forward(Payload& payload, Cursor& at);
    Task forward_dma(Payload& payload, Cursor& at);
    bool forward_debug(Payload& payload);
    bool forward_direct(Payload& payload, tlm::tlm_dmi& region);
    void revoke(const Route& route, std::uint64_t first, std::uint64_t last);

    /// By a hash of an address's upper bits, the route that it last had.
    mutable std::array<const Route*, 1 << recent_bits> recent_{};
    std::vector<Route> routes_;
    std::vector<Window> windows_;
    std::deque<TargetPort> inputs_;
    std::deque<InitiatorPort> outputs_;
    std::deque<InitiatorPort> idle_; ///< For targets that have lost their window, as every socket must be bound
};

} // namespace coffer::kit
