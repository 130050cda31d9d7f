#pragma once

#include "models/board/clint.hpp"
#include "models/board/finisher.hpp"
#include "models/board/mailbox.hpp"
#include "models/board/plic.hpp"
#include "models/board/uart.hpp"
#include "models/board/vault.hpp"
#include "models/cpu/hart.hpp"
#include "models/kit/bus.hpp"
#include "models/memory/ram.hpp"
#include "models/pcie/root_complex.hpp"

namespace coffer::board {

/// The host: harts, memory and the devices of QEMU's `virt`, around a bus that the root complex shares.
class Host : public kit::Device {
public:
    Host(const sc_core::sc_module_name& name, kit::Context& context, pcie::RootComplex& root_complex);

    kit::Number hart_count{*this, "harts", 1, {1, BOARD_MAX_HARTS}, "Cores, each with its own NVMe queue pair"};
    kit::Param<Bytes> ram_size{*this, "ram.size", 256_MiB, {128_MiB, 64_GiB}, "Main memory"};
    cpu::Processor processor{*this, 1000_MHz};

    memory::Ram ram{"ram", context(), *ram_size, 1600_MHz};
    memory::Ram boot_memory{"boot_memory", context(), Bytes{BOARD_BOOT_MEMORY_SIZE}, 1600_MHz};
    Clint clint{"clint", context(), static_cast<unsigned>(*hart_count), Hertz{BOARD_TIMEBASE_HZ}};
    Plic plic{"plic", context(), static_cast<unsigned>(2 * *hart_count)};
    Uart uart{"uart", context()};
    Finisher finisher{"finisher", context()};
    Mailbox mailbox{"mailbox", context(), static_cast<unsigned>(*hart_count)};
    Vault vault{"vault", context()};
    sc_core::sc_vector<cpu::Hart> harts{"hart"};
    kit::InitiatorPort debugger{*this, "debugger"}; ///< Sees what the harts see, by debug transport
    kit::Bus bus;

    /// At each power-on both programs are loaded afresh. The ROM runs first, with the firmware's entry in a2.
    const cpu::ElfImage* boot_rom = nullptr;
    const cpu::ElfImage* firmware = nullptr;

private:
    /// Creates the harts, and returns all that initiates on the bus.
    std::vector<tlm::tlm_initiator_socket<64>*> make_initiators(pcie::RootComplex& root_complex);
    void power_on() override;
};

} // namespace coffer::board
