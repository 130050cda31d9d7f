#pragma once

#include "models/kit/bus.hpp"
#include "models/ssd/dma_engine.hpp"
#include "models/ssd/flash.hpp"
#include "tests/support/stand_ins.hpp"

namespace coffer::test {

/// The SSD's engines around a bus and memories that take no time, with the test's body as their firmware.
///
/// The flash has 8 planes of 32 blocks of 4 pages. Plane N is on die N % 4, and die N on channel N % 2, which
/// carries a byte a nanosecond.
class Controller : public Simulation {
public:
    struct Outcome {
        ssd_job_status status;
        Time ended;
    };

    static constexpr std::uint32_t endurance = 3;

    explicit Controller(kit::Timing timing = kit::Timing::approximate, kit::Settings settings = {})
        : Simulation(timing, with_shape(std::move(settings))) {
        dma.host.bind(host.port);
    }

    Requester core{"core", context};
    Memory dram{"dram", context}, host{"host", context};
    ssd::Geometry geometry{chip};
    ssd::SystemControl system{"system", context, 1};
    ssd::AesEngine aes{"aes", context};
    ssd::DmaEngine dma{"dma", context, system, aes};
    ssd::Flash flash{"flash", context, system, geometry};

    /// Returns the job's address, which is also how its outcome is asked for.
    std::uint64_t submit(std::uint64_t engine, ByteView job) {
        const std::uint64_t address = allocate(job);
        core.write(engine + SSD_ENGINE_SUBMIT, address);
        return address;
    }

    Outcome outcome_of(std::uint64_t job) {
        while (!outcomes_.contains(job)) {
            interrupt_.await_high();
            const std::uint64_t event = core.read(SSD_SYSTEM + SSD_SYSTEM_EVENT);
            outcomes_[event & SSD_EVENT_VALUE_MASK] = {
                static_cast<ssd_job_status>(event >> SSD_EVENT_DETAIL_SHIFT & 0xff), now()};
        }
        return outcomes_[job];
    }

    /// Puts bytes in a fresh place in DRAM, and returns their address on the bus.
    std::uint64_t allocate(ByteView bytes) {
        dram.cells.write(used_, bytes);
        return SSD_DRAM + std::exchange(used_, used_ + bytes.size());
    }
    Data in_dram(std::uint64_t address, std::size_t size) const { return dram.at(address - SSD_DRAM, size); }

private:
    static kit::Settings with_shape(kit::Settings settings) {
        settings.insert({{"chip.capacity", "4MiB"},
                         {"chip.nand.channels", "2"},
                         {"chip.nand.dies", "2"},
                         {"chip.nand.planes", "2"},
                         {"chip.nand.pages_per_block", "4"},
                         {"flash.rate", "1GHz"},
                         {"flash.endurance", std::to_string(endurance)},
                         {"bus.latency", "0"}});
        return settings;
    }

    kit::Bus bus_{"bus",
                  context,
                  {{&core.port, &dma.bus, &flash.bus},
                   {{"DRAM", SSD_DRAM, dram.cells.size(), &dram.port},
                    {"System", SSD_SYSTEM, SSD_DEVICE_SIZE, &system.registers},
                    {"AES", SSD_AES, SSD_DEVICE_SIZE, &aes.registers},
                    {"DMA", SSD_DMA, SSD_DEVICE_SIZE, &dma.registers},
                    {"Flash", SSD_FLASH, SSD_DEVICE_SIZE, &flash.registers}}}};
    Wire interrupt_{system.interrupts.front(), context.power};
    std::map<std::uint64_t, Outcome> outcomes_;
    std::uint64_t used_ = 0;
};

} // namespace coffer::test
