#include "models/ssd/drive.hpp"

#include "firmware/abi/board.h"
#include "models/ssd/access_control_memory.hpp"

namespace coffer::ssd {

Drive::Drive(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link, unsigned serial_number,
             const BufferMaker& other_buffer)
    : Device(name, context), serial(serial_number), buffer(make_buffer(other_buffer)),
      front_end("nvme", context, link, system) {
    if ((acm != nullptr) != (*buffer_kind == SSD_BUFFER_ACM))
        throw kit::InputError("{}: this platform's buffer must be a GuardedBuffer for acm, and only then",
                              qualified("buffer.kind"));
    dma.host.bind(front_end.to_host);
    system.interrupt.bind(core.external_interrupt);
    clint.timer_interrupts.front().bind(core.timer_interrupt);
    // Wired, so that no firmware can keep the drive open for another host.
    link.lost.bind(aes.link_lost);
    if (acm != nullptr)
        link.lost.bind(acm->link_lost);
}

std::unique_ptr<WriteBuffer> Drive::make_buffer(const BufferMaker& other) {
    if (auto made = other("buffer", context(), *buffer_kind))
        return made;
    if (*buffer_kind == SSD_BUFFER_ACM)
        return std::make_unique<AccessControlMemory>("buffer", context());
    return std::make_unique<WriteBuffer>("buffer", context(), *buffer_kind);
}

ssd_config Drive::configuration() const {
    const Hertz timebase{SSD_TIMEBASE_HZ};
    ssd_config config{};
    config.dram_size = dram.size() - SSD_RETAINED_SIZE;
    config.idle_ticks = timebase.cycles_in(*idle_after);
    config.age_ticks = timebase.cycles_in(*age_limit);
    config.planes = geometry.planes();
    config.blocks_per_plane = geometry.blocks_per_plane();
    config.pages_per_block = *geometry.pages_per_block;
    config.endurance = *endurance;
    config.namespaces = *geometry.namespaces;
    config.spare_nsids = *geometry.spare_nsids;
    config.pages_per_namespace = geometry.pages_per_namespace();
    config.free_blocks = geometry.free_blocks();
    config.lanes = geometry.lanes();
    config.wear_spread = *wear_spread;
    config.buffer_slots = buffer->slot_count();
    config.drain_above = static_cast<std::uint32_t>(*drain_above * buffer->slot_count());
    config.serial = serial;
    config.buffer_kind = *buffer_kind;
    config.encryption = *encryption;
    return config;
}

std::vector<kit::Bus::Window> Drive::memory_map() {
    std::vector<kit::Bus::Window> map{
        {"DRAM", SSD_DRAM, dram.size(), &dram.port},
        {"System control", SSD_SYSTEM, SSD_DEVICE_SIZE, &system.registers},
        {"DMA engine", SSD_DMA, SSD_DEVICE_SIZE, &dma.registers},
        {"Flash controller", SSD_FLASH, SSD_DEVICE_SIZE, &flash.registers},
        {"NVMe front end", SSD_FRONT_END, SSD_DEVICE_SIZE, &front_end.registers},
        {"Buffer tags", SSD_BUFFER_TAGS, buffer->tags.cells.size(), &buffer->tags.port},
        {"Buffer slots", SSD_BUFFER, buffer->slots.cells.size(), &buffer->slots.port},
        {"AES engine", SSD_AES, SSD_DEVICE_SIZE, &aes.registers},
        {"CLINT", SSD_CLINT, BOARD_CLINT_SIZE, &clint.registers},
    };
    if (acm != nullptr)
        map.push_back({"Access control", SSD_ACM, SSD_DEVICE_SIZE, &acm->control_socket()});
    return map;
}

void Drive::power_on() {
    if (firmware == nullptr)
        throw kit::InputError("{} has no firmware; point its `firmware` at an ElfImage before the power comes on",
                              name());
    processor.programs = {firmware};
    cpu::load_program(*firmware, core.bus, {{SSD_DRAM, dram.size()}});
    core.reset_vector = {.pc = firmware->entry()};
}

} // namespace coffer::ssd
