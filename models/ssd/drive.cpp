#include "models/ssd/drive.hpp"

namespace coffer::ssd {

Drive::Drive(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link, unsigned serial_number,
             const BufferMaker& other_buffer)
    : Device(name, context), serial(serial_number), buffer(make_buffer(other_buffer)),
      front_end("nvme", context, link, system) {
    if ((guarded_buffer != nullptr) != (*buffer_kind == SSD_BUFFER_ACM))
        throw kit::InputError("{}: this platform's buffer must be a GuardedBuffer for acm, and only then",
                              qualified("buffer.kind"));
    dma.host.bind(front_end.to_host);
    system.interrupt.bind(core.external_interrupt);
    clint.timer_interrupts.front().bind(core.timer_interrupt);
    clint.supervisor_timer_interrupts.front().bind(core.supervisor_timer_interrupt);
    core.supervisor_deadline = std::bind_front(&peripherals::Clint::set_supervisor_deadline, &clint, 0);
    // Wired, so that no firmware can keep the drive open for another host.
    link.lost.bind(aes.link_lost);
    if (guarded_buffer != nullptr)
        link.lost.bind(guarded_buffer->link_lost);
    expose_media();
}

void Drive::expose_media() {
    using BitErrors = kit::NamedMedium::BitErrors;
    const std::string number = serial == 0 ? "" : std::to_string(serial);
    const auto reseal = [this](std::uint64_t page) {
        NandPage stored;
        flash.cells.read(page * sizeof stored, bytes_of(stored));
        stored.seal();
        flash.cells.write(page * sizeof stored, bytes_of(stored));
    };
    context().exposed.media.push_back({.name = "flash" + number,
                                       .parts = {&flash.cells},
                                       .page_size = sizeof(NandPage),
                                       .bit_errors = BitErrors::handled_silently,
                                       .reseal = reseal});
    context().exposed.media.push_back({.name = "buffer" + number,
                                       .parts = {&buffer->slots.cells, &buffer->tags.cells},
                                       .page_size = SSD_PAGE_SIZE,
                                       .bit_errors = BitErrors::not_modelled});
}

std::unique_ptr<WriteBuffer> Drive::make_buffer(const BufferMaker& other) {
    if (auto made = other("buffer", context(), *buffer_kind))
        return made;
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
        {"CLINT", SSD_CLINT, CLINT_SIZE, &clint.registers},
    };
    if (guarded_buffer != nullptr)
        map.push_back({"Access control", SSD_ACM, SSD_DEVICE_SIZE, &guarded_buffer->control_socket()});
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
