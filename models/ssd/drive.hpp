#pragma once

#include "models/cpu/hart.hpp"
#include "models/dram/ram.hpp"
#include "models/kit/bus.hpp"
#include "models/peripherals/clint.hpp"
#include "models/ssd/boot_flash.hpp"
#include "models/ssd/dma_engine.hpp"
#include "models/ssd/flash.hpp"
#include "models/ssd/guarded_buffer.hpp"
#include "models/ssd/key_store.hpp"
#include "models/ssd/nvme_front_end.hpp"
#include "models/ssd/retained_memory.hpp"

namespace coffer::ssd {

/// An NVMe SSD: RISC-V cores and their engines around one bus. firmware/abi/ssd.h is its data sheet.
class Drive : public kit::Device {
public:
    /// May return none, for a plain WriteBuffer. The kind `guarded_buffer` needs a GuardedBuffer.
    using BufferMaker = std::function<std::unique_ptr<WriteBuffer>(const char* name, kit::Context&, ssd_buffer_kind)>;

    Drive(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link, unsigned serial_number,
          const BufferMaker& other_buffer);

    const unsigned serial;
    Geometry geometry{*this};
    kit::Choice<ssd_encryption> encryption{*this,
                                           "encryption",
                                           SSD_ENCRYPT_NEVER,
                                           {"none", "before-buffer", "after-buffer"},
                                           "Where on its way to the flash the firmware encrypts data",
                                           kit::Shapes::storage};
    kit::Choice<ssd_buffer_kind> buffer_kind{
        *this,
        "buffer.kind",
        SSD_BUFFER_NONVOLATILE,
        {"nonvolatile", "acm", "volatile", "capacitor"},
        "Kind of write buffer: STT-RAM, STT-RAM behind an access code, DRAM, or DRAM with hold-up energy",
        kit::Shapes::storage};
    std::unique_ptr<WriteBuffer> buffer;
    GuardedBuffer* const guarded_buffer = dynamic_cast<GuardedBuffer*>(buffer.get()); ///< If the buffer is one

    kit::Param<double> drain_above{*this,
                                   "buffer.drain_above",
                                   0.75,
                                   {0, 1},
                                   "Share of the write buffer in use above which the firmware drains it to flash"};
    kit::Param<Time> idle_after{*this,
                                "buffer.idle_after",
                                2ms,
                                {10us, 1h},
                                "Time without a command after which the firmware drains and scrubs the write buffer"};
    kit::Param<Time> age_limit{*this,
                               "buffer.age_limit",
                               1s,
                               {100us, 1h},
                               "Time from a page's arrival in the write buffer within which it is drained to flash"};
    kit::Number buffer_writers{*this,
                               "buffer.writers",
                               2,
                               {1, 64},
                               "Transfers from the host into the write buffer that each core starts at once"};
    kit::Flag reads_first{*this, "ftl.reads_first", false,
                          "Lets the host's reads pass the programs and erases that wait for a die"};
    kit::Number wear_spread{*this,
                            "ftl.wear_spread",
                            32,
                            {1, 10'000'000},
                            "Wear levelling empties a block that lags by more than this many erases"};
    kit::Param<Bytes> lba_size{*this,
                               "lba_size",
                               512_B,
                               {512_B, 4_KiB},
                               "Size of a new drive's logical blocks: 512B or 4KiB; Format can change it",
                               kit::Shapes::storage};
    kit::Flag own_key{
        *this, "own_key", false,
        "Gives the drive a share of its keys when it is provisioned, so the host's alone decrypt nothing"};
    kit::Number io_slots{*this,
                         "nvme.slots",
                         SSD_COMMAND_SLOTS - SSD_ADMIN_SLOTS,
                         {1, SSD_MAX_COMMAND_SLOTS - SSD_ADMIN_SLOTS},
                         "I/O commands that the drive works on at once"};
    kit::Number core_count{*this, "cores", 1, {1, SSD_MAX_CORES}, "Cores in the drive's controller"};
    cpu::Processor processor{*this, 500_MHz};

    memory::Ram dram{"dram", context(), geometry.dram_size(), 400_MHz};
    RetainedMemory retained{"retained", context(), dram.bytes()};
    peripherals::Clint clint{"clint", context(), static_cast<unsigned>(*core_count), Hertz{SSD_TIMEBASE_HZ}};
    std::deque<cpu::Hart> cores = make_cores();
    SystemControl system{"system", context(), static_cast<unsigned>(*core_count)};
    NvmeFrontEnd front_end;
    AesEngine aes{"aes", context()};
    DmaEngine dma{"dma", context(), system, aes};
    Flash flash{"nand", context(), system, geometry};
    KeyStore key_store{"key_store", context()};
    BootFlash boot_flash{"boot", context(), system, {SSD_DRAM, dram.size() - SSD_RETAINED_SIZE}};
    kit::Bus bus{"bus", context(), {initiators(), memory_map()}};

    /// The factory's, which is loaded into DRAM at each power-on unless an update has taken its place.
    const cpu::ElfImage* firmware = nullptr;

private:
    std::unique_ptr<WriteBuffer> make_buffer(const BufferMaker& other);
    std::deque<cpu::Hart> make_cores();
    ssd_config configuration() const;
    std::vector<tlm::tlm_initiator_socket<64>*> initiators();
    std::vector<kit::Bus::Window> memory_map();
    void expose_media();
    void power_on() override;
};

} // namespace coffer::ssd
