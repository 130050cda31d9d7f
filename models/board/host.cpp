#include "models/board/host.hpp"

#include "models/board/device_tree.hpp"

namespace coffer::board {
namespace {

constexpr Bytes ddr4_2666{21'300'000'000};

} // namespace

Host::Host(const sc_core::sc_module_name& name, kit::Context& context, pcie::RootComplex* root_complex,
           nvdimm::PersistentMemory* pmem)
    : Device(name, context), inventory("inventory", context, *this, {*ram_size, root_complex ? 1U : 0U, false, pmem}),
      has_pcie_(root_complex != nullptr), pmem_size_(pmem ? pmem->layout.capacity() : 0) {
    harts.init(*hart_count, [this](const char* hart, std::size_t id) {
        return new cpu::Hart(hart, this->context(), processor, id, std::bind_front(&Clint::time_at, &clint));
    });
    for (std::size_t id = 0; id < harts.size(); ++id) {
        clint.software_interrupts[id].bind(harts[id].software_interrupt);
        clint.timer_interrupts[id].bind(harts[id].timer_interrupt);
        plic.targets[2 * id].bind(harts[id].external_interrupt);
        mailbox.interrupts[id].bind(plic.sources[BOARD_IRQ_MAILBOX + id]);
    }
    uart.interrupt.bind(plic.sources[BOARD_IRQ_UART]);

    Initiators initiators{&debugger};
    if (root_complex != nullptr) {
        root_complex->interrupt.bind(plic.sources[BOARD_IRQ_PCI + pcie::RootComplex::slot]);
        initiators.push_back(&root_complex->memory);
    }
    std::vector<kit::Bus::Window> windows = device_windows(root_complex);
    if (pmem != nullptr || *kit::Flag(*this, "caches", false, "Caches and DRAM, or else a RAM that always hits")) {
        fit_caches(initiators, pmem);
        initiators = {&caches->devices};
    } else {
        ram.emplace("ram", context, *ram_size, 1600_MHz);
        windows.insert(windows.begin(), {"RAM", BOARD_RAM, ram->size(), &ram->port});
        for (cpu::Hart& hart : harts)
            initiators.push_back(&hart.bus);
    }
    bus.emplace("bus", context, initiators, windows);
}

std::vector<kit::Bus::Window> Host::device_windows(pcie::RootComplex* root_complex) {
    std::vector<kit::Bus::Window> windows{{"PLIC", BOARD_PLIC, BOARD_PLIC_SIZE, &plic.registers},
                                          {"Mailbox", BOARD_MAILBOX, BOARD_DEVICE_SIZE, &mailbox.registers},
                                          {"CLINT", BOARD_CLINT, BOARD_CLINT_SIZE, &clint.registers},
                                          {"UART", BOARD_UART, BOARD_DEVICE_SIZE, &uart.registers},
                                          {"Finisher", BOARD_FINISHER, BOARD_DEVICE_SIZE, &finisher.registers},
                                          {"Vault", BOARD_VAULT, BOARD_DEVICE_SIZE, &vault.registers},
                                          {"Inventory", BOARD_INVENTORY, BOARD_DEVICE_SIZE, &inventory.registers},
                                          {"Boot memory", BOARD_BOOT_MEMORY, boot_memory.size(), &boot_memory.port}};
    if (root_complex != nullptr)
        windows.insert(windows.begin(), {{"PCIe window", BOARD_PCI_WINDOW, BOARD_PCI_WINDOW_SIZE, &root_complex->window,
                                          BOARD_PCI_WINDOW},
                                         {"PCIe ECAM", BOARD_ECAM, BOARD_ECAM_SIZE, &root_complex->ecam}});
    return windows;
}

void Host::fit_caches(const Initiators& others, nvdimm::PersistentMemory* pmem) {
    dram.emplace("dram", context(), *ram_size);
    dram_controller.emplace("memory", context(),
                            memory::Controller::Plan{.layout = {*ram_size, 1},
                                                     .domain = memory::WriteQueue::Domain::none,
                                                     .latency = 10ns,
                                                     .link = {10ns, ddr4_2666, ddr4_2666, 0}});
    dram_controller->link.modules.front().bind(dram->port);
    std::vector<memory::Caches::Region> regions{
        {"RAM", BOARD_RAM, dram_controller->link.layout().capacity(), &dram_controller->port}};
    if (pmem != nullptr)
        regions.push_back({"Persistent memory", BOARD_PMEM, pmem_size_, &pmem->controller.port, &pmem->persistency});

    caches.emplace("cache", context(), harts.size() + 1, others.size() + 1, regions,
                   pmem ? pmem->profile.fence_latency : Time{});
    processor.cache_accesses = &caches->accesses;
    for (std::size_t id = 0; id < harts.size(); ++id)
        harts[id].bus.bind(caches->cores[id]);
    for (std::size_t port = 0; port < others.size(); ++port)
        others[port]->bind(caches->ports[port]);
    cached_traffic.emplace(*this, "cached_traffic").bind(caches->cores.back());
    uncached_traffic.emplace(*this, "uncached_traffic").bind(caches->ports.back());
}

void Host::load(const cpu::ElfImage& program) {
    cpu::load_program(program, debugger, {{BOARD_RAM, ram_size->count}, {BOARD_BOOT_MEMORY, boot_memory.size()}});
}

void Host::power_on() {
    const std::uint64_t tree_address = BOARD_RAM + ram_size->count - (2_MiB).count;
    const auto tree = make_device_tree({static_cast<unsigned>(harts.size()), *ram_size, Bytes{pmem_size_}, has_pcie_});
    debugger.debug(*kit::Transaction::write(tree_address, tree));
    processor.programs = {boot_rom, firmware};
    for (const cpu::ElfImage* program : processor.programs)
        load(*program);
    for (cpu::Hart& hart : harts)
        hart.reset_vector = {.pc = boot_rom->entry(), .a1 = tree_address, .a2 = firmware->entry()};
}

} // namespace coffer::board
