#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/medium.hpp"
#include "models/kit/recycler.hpp"
#include "models/kit/target_port.hpp"

#include <optional>

namespace coffer::ssd {

/// The memory in which the drive keeps writes until they are on flash: an array of slots and a small one of tags, each
/// with a single port. Time is in proportion to the bytes moved. A cut leaves a write done up to some word.
class WriteBuffer : public kit::Device {
public:
    WriteBuffer(const sc_core::sc_module_name& name, kit::Context& context, ssd_buffer_kind kind);

    kit::Param<Bytes> size{*this,
                           "size",
                           1_MiB,
                           {4_KiB, 256_MiB},
                           "Capacity of the write buffer; a multiple of 4 KiB",
                           kit::Shapes::storage};
    kit::Delay read_latency;
    kit::Delay write_latency;
    kit::Counter read_bytes{*this, "read_bytes", "bytes", "Bytes read from the write buffer's slots and tags"};
    kit::Counter written_bytes{*this, "written_bytes", "bytes", "Bytes written to the write buffer's slots and tags"};
    kit::TimeCounter busy{*this, "busy_ns",
                          "Time for which the write buffer's two ports, for slots and tags, were busy, summed"};

    struct PendingWrite {
        std::uint64_t offset;
        ByteView data;
    };
    struct Array {
        Array(WriteBuffer& buffer, const std::string& name, std::uint32_t element_size, kit::Trust trust);

        kit::TargetPort port;
        kit::Medium cells;
        kit::Powered<kit::Resource> busy;
        kit::Powered<std::vector<PendingWrite>> pending; ///< Booked on the port and not yet durable, oldest first
        kit::Probe accesses;
    };
    Array slots;
    Array tags;

    /// Injected, for a buffer with a capacitor: what the energy at the next cut is enough for.
    struct Shortfall {
        bool tags;
        double share; ///< Of the slots in use
    };
    std::optional<Shortfall> shortfall;

    std::uint32_t slot_count() const { return size->count / SSD_PAGE_SIZE; }
    Time time_to_write(std::uint64_t bytes) const;

protected:
    /// All data pass this on their way to or from the cells, in an access that lasts until `end`. It may change them.
    /// False if the access is refused: a write then writes nothing.
    virtual bool gate(ByteSpan /*data*/, bool /*is_write*/, Time /*end*/) { return true; }
    virtual bool admits_debugger() const { return true; }
    void wipe();

private:
    kit::Task serve(Array& array, kit::Payload& payload, kit::Cursor& at);
    static void read_in_turn(const Array& array, std::uint64_t offset, ByteSpan into);
    bool debug(Array& array, kit::Payload& payload) const;
    kit::Task store(Array& array, std::uint64_t offset, kit::ByteCopy copy, Time begin, Time end);
    void power_off() override;
    void run_short(Shortfall energy);

    bool volatile_;
};

} // namespace coffer::ssd
