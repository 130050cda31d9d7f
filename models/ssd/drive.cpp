#include "models/ssd/drive.hpp"

namespace coffer::ssd {

Drive::Drive(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link, unsigned serial_number,
             const BufferMaker& other_buffer)
    : Device(name, context), serial(serial_number), buffer(make_buffer(other_buffer)),
      front_end("nvme", context, link, system, SSD_ADMIN_SLOTS + *io_slots) {
    if ((guarded_buffer != nullptr) != (*buffer_kind == SSD_BUFFER_ACM))
        throw kit::InputError("{}: this platform's buffer must be a GuardedBuffer for acm, and only then",
                              qualified("buffer.kind"));
    if (*lba_size != 512_B && *lba_size != 4_KiB)
        throw kit::InputError("{}: {} is no size of a logical block; use 512B or 4KiB", qualified("lba_size"),
                              kit::to_text(*lba_size));
    system.config = configuration();
    aes.recipes = &flash.cells.recipes;
    dma.host.bind(front_end.to_host);
    for (unsigned index = 0; cpu::Hart & core : cores) {
        system.interrupts[index].bind(core.external_interrupt);
        clint.timer_interrupts[index].bind(core.timer_interrupt);
        clint.supervisor_timer_interrupts[index].bind(core.supervisor_timer_interrupt);
        core.supervisor_deadline = std::bind_front(&peripherals::Clint::set_supervisor_deadline, &clint, index++);
    }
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
        flash.cells.load(page, stored);
        stored.seal();
        flash.cells.store(page, stored);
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

std::deque<cpu::Hart> Drive::make_cores() {
    std::deque<cpu::Hart> made;
    for (unsigned index = 0; index < *core_count; ++index)
        made.emplace_back(index == 0 ? "core" : fmt::format("core{}", index).c_str(), context(), processor, index,
                          kit::method<&peripherals::Clint::time_at>(&clint));
    return made;
}

ssd_config Drive::configuration() const {
    const Hertz timebase{SSD_TIMEBASE_HZ};
    ssd_config config{};
    config.dram_size = dram.size() - SSD_RETAINED_SIZE;
    config.idle_ticks = timebase.cycles_in(*idle_after);
    config.age_ticks = timebase.cycles_in(*age_limit);
    config.planes = geometry.planes();
    config.blocks_per_plane = geometry.blocks_per_plane();
    config.pages_per_block = geometry.pages_per_block();
    config.endurance = *flash.ageing.endurance;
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
    config.cores = *core_count;
    config.command_slots = SSD_ADMIN_SLOTS + *io_slots;
    config.pages_per_program = geometry.pages_per_program();
    config.pages_per_word_line = geometry.pages_per_word_line();
    config.cache_blocks = geometry.cache_blocks();
    config.ecc_bits = *flash.ageing.ecc_bits;
    config.streams = *geometry.streams;
    config.buffer_writers = *buffer_writers;
    config.lba_size = lba_size->count;
    config.reads_first = *reads_first;
    config.own_key = *own_key;
    return config;
}

std::vector<tlm::tlm_initiator_socket<64>*> Drive::initiators() {
    std::vector<tlm::tlm_initiator_socket<64>*> all;
    all.reserve(cores.size());
    for (cpu::Hart& core : cores)
        all.push_back(&core.bus);
    all.insert(all.end(), {&front_end.bus, &dma.bus, &flash.bus, &boot_flash.bus});
    return all;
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
        {"Boot flash", SSD_BOOT, SSD_DEVICE_SIZE, &boot_flash.registers},
        {"Key store", SSD_KEY_STORE, SSD_DEVICE_SIZE, &key_store.registers},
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
    const cpu::ElfImage& chosen = boot_flash.choose(*firmware);
    processor.programs = {&chosen};
    cpu::load_program(chosen, cores.front().bus, {{SSD_DRAM, dram.size()}});
    for (cpu::Hart& core : cores)
        core.reset_vector = {.pc = chosen.entry()};
}

} // namespace coffer::ssd
