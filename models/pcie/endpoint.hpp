#pragma once

#include "models/kit/registers.hpp"
#include "models/pcie/link.hpp"

namespace coffer::pcie {

/// A single-function PCI Express device: its configuration space, one 64-bit BAR, bus mastering, INTx and MSI-X.
/// The device that owns it declares its registers in `bar`, below the MSI-X table.
class Endpoint : public kit::Device {
public:
    struct Identity {
        std::uint16_t device;
        std::uint32_t class_code;
        unsigned vectors; ///< At most 64
    };

    static constexpr std::uint64_t msix_table = 0x2000, msix_pending = 0x3000, bar_size = 0x4000;

    Endpoint(const sc_core::sc_module_name& name, kit::Context& context, Link& link, Identity identity);

    kit::RegisterFile bar;

    /// A read or write of the host's memory. It fails while bus mastering is off.
    kit::Task master(kit::Payload& payload, kit::Cursor& at);

    /// Whichever of the two kinds of interrupt the host has not chosen does nothing.
    void set_pin(bool level);
    void signal(unsigned vector);

private:
    struct Vector {
        std::uint64_t address = 0;
        std::uint32_t data = 0;
        bool masked = true;
    };
    struct Volatile {
        std::vector<Vector> vectors;
        std::uint64_t pending = 0;
        std::uint64_t base = 0;
        std::uint16_t command = 0;
        std::uint16_t msix_control = 0;
        std::uint16_t power_state = 0;
        std::uint16_t device_control = 0;
        std::uint16_t link_control = 0;
        std::uint8_t interrupt_line = 0;
        bool pin = false;
    };

    void declare_header(Identity identity);
    void declare_express(const Link& link);
    void declare_msix(unsigned vectors);
    /// A write that may unmask an interrupt.
    template <typename Store>
    auto then_update(Store store);

    bool claim(kit::Payload& payload) const;
    bool uses_msix() const;
    void update();
    kit::Task send_message(Vector vector);

    kit::RegisterBank config_{*this, "config"};
    kit::TargetPort mmio_;
    kit::InitiatorPort dma_{*this, "dma"};
    kit::LineOutput interrupt_{*this, "interrupt"};
    kit::LineInput link_lost_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::pcie
