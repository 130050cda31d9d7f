#include "platform/machines/host/device_tree.hpp"

#include "firmware/abi/board.h"
#include "models/cpu/interrupt_file.hpp"

#include <fmt/format.h>
#include <libfdt.h>

#include <algorithm>
#include <stdexcept>

namespace coffer::machines {
namespace {

using namespace std::string_view_literals;
using Cells = std::vector<std::uint32_t>;

/// The controller of wired interrupts is the PLIC or the APLIC.
enum Handle : std::uint32_t {
    wired_handle = 1,
    machine_imsic_handle,
    supervisor_imsic_handle,
    finisher_handle,
    first_hart_handle
};
enum HartInterrupt : std::uint32_t { software = 3, timer = 7, supervisor_external = 9, machine_external = 11 };

constexpr std::uint32_t hart_handle(unsigned hart) {
    return first_hart_handle + hart;
}

class Writer {
public:
    Writer() {
        check(fdt_create(blob_.data(), static_cast<int>(blob_.size())));
        check(fdt_finish_reservemap(blob_.data()));
    }

    template <typename Body>
    void node(const std::string& name, Body body) {
        check(fdt_begin_node(blob_.data(), name.c_str()));
        body();
        check(fdt_end_node(blob_.data()));
    }

    /// A node named for its address, with its `compatible` and `reg`.
    template <typename Body>
    void device(std::string_view name, std::string_view compatible, std::uint64_t base, std::uint64_t size, Body body) {
        node(fmt::format("{}@{:x}", name, base), [&] {
            text("compatible", compatible);
            range(base, size);
            body();
        });
    }

    /// A string, or several with NULs between them.
    void text(const char* name, std::string_view value) {
        check(fdt_property(blob_.data(), name, std::string(value).c_str(), static_cast<int>(value.size() + 1)));
    }

    void bytes(const char* name, ByteView value) {
        check(fdt_property(blob_.data(), name, value.data(), static_cast<int>(value.size())));
    }

    void cells(const char* name, Cells values) {
        for (std::uint32_t& value : values)
            value = cpu_to_fdt32(value);
        check(fdt_property(blob_.data(), name, values.data(), static_cast<int>(values.size() * sizeof(fdt32_t))));
    }

    /// Two cells for each.
    void addresses(const char* name, std::initializer_list<std::uint64_t> values) {
        Cells halves;
        for (const std::uint64_t value : values)
            halves.insert(halves.end(), {static_cast<std::uint32_t>(value >> 32), static_cast<std::uint32_t>(value)});
        cells(name, halves);
    }

    void range(std::uint64_t base, std::uint64_t size) { addresses("reg", {base, size}); }

    void addressing(std::uint32_t address_cells, std::uint32_t size_cells) {
        cells("#address-cells", {address_cells});
        cells("#size-cells", {size_cells});
    }

    void interrupt_controller(std::uint32_t handle, std::uint32_t interrupt_cells = 1) {
        cells("interrupt-controller", {});
        cells("#address-cells", {0});
        cells("#interrupt-cells", {interrupt_cells});
        cells("phandle", {handle});
    }

    std::vector<std::uint8_t> finish() {
        check(fdt_finish(blob_.data()));
        blob_.resize(fdt_totalsize(blob_.data()));
        return blob_;
    }

private:
    static void check(int result) {
        if (result != 0)
            throw std::logic_error(fdt_strerror(result));
    }

    std::vector<std::uint8_t> blob_ = std::vector<std::uint8_t>(16384);
};

/// These interrupts of every hart, as `interrupts-extended` lists them.
Cells to_each_hart(unsigned harts, std::initializer_list<HartInterrupt> interrupts) {
    Cells list;
    for (unsigned hart = 0; hart < harts; ++hart)
        for (const HartInterrupt interrupt : interrupts)
            list.insert(list.end(), {hart_handle(hart), interrupt});
    return list;
}

Cells wire(const BoardConfiguration& board, std::uint32_t source) {
    constexpr std::uint32_t high_level = 4;
    return board.aia ? Cells{wired_handle, source, high_level} : Cells{wired_handle, source};
}

void describe_harts(Writer& tree, const BoardConfiguration& board) {
    std::vector<std::string_view> extensions{"zicbom", "zicntr", "zicsr", "zifencei", "zba",
                                             "zbb",    "zknd",   "zkne",  "zknh"};
    if (board.aia)
        extensions.insert(extensions.end(), {"smaia", "ssaia"});
    extensions.emplace_back("sstc");
    tree.addressing(1, 0);
    tree.cells("timebase-frequency", {BOARD_TIMEBASE_HZ});
    for (unsigned hart = 0; hart < board.harts; ++hart)
        tree.node(fmt::format("cpu@{}", hart), [&] {
            tree.text("device_type", "cpu");
            tree.text("compatible", "riscv");
            tree.text("riscv,isa", fmt::format("rv64imafdc_{}", fmt::join(extensions, "_")));
            tree.text("riscv,isa-base", "rv64i");
            tree.text("riscv,isa-extensions",
                      fmt::format("{}{}", "i\0m\0a\0f\0d\0c\0"sv, fmt::join(extensions, "\0"sv)));
            tree.text("mmu-type", "riscv,sv39");
            tree.cells("riscv,cbom-block-size", {BOARD_CACHE_LINE});
            tree.cells("reg", {hart});
            tree.node("interrupt-controller", [&] {
                tree.text("compatible", "riscv,cpu-intc");
                tree.interrupt_controller(hart_handle(hart));
            });
        });
}

void describe_choices(Writer& tree, const BoardConfiguration& board) {
    tree.text("stdout-path", fmt::format("/soc/serial@{:x}", BOARD_UART));
    if (!board.command_line.empty())
        tree.text("bootargs", board.command_line);
    if (!board.random_seed.empty())
        tree.bytes("rng-seed", board.random_seed);
    if (board.initrd_end > board.initrd_start) {
        tree.addresses("linux,initrd-start", {board.initrd_start});
        tree.addresses("linux,initrd-end", {board.initrd_end});
    }
}

void describe_pci(Writer& tree, const BoardConfiguration& board) {
    constexpr std::uint32_t memory_32 = 0x02000000, device_shift = 11, pins = 4;
    tree.text("device_type", "pci");
    tree.addressing(3, 2);
    tree.cells("#interrupt-cells", {1});
    tree.cells("bus-range", {0, 0xff});
    tree.cells("dma-coherent", {});
    tree.cells("ranges", {memory_32, 0, BOARD_PCI_WINDOW, 0, BOARD_PCI_WINDOW, 0, BOARD_PCI_WINDOW_SIZE});
    tree.cells("interrupt-map-mask", {(pins - 1) << device_shift, 0, 0, 7});
    Cells map;
    for (std::uint32_t device = 0; device < pins; ++device)
        for (std::uint32_t pin = 1; pin <= pins; ++pin) {
            map.insert(map.end(), {device << device_shift, 0, 0, pin});
            std::ranges::copy(wire(board, BOARD_IRQ_PCI + (device + pin - 1) % pins), std::back_inserter(map));
        }
    tree.cells("interrupt-map", map);
    if (board.aia)
        tree.cells("msi-parent", {supervisor_imsic_handle});
}

/// Newer versions of OpenSBI know the finisher only by these.
void describe_switch(Writer& tree, const std::string& name, finisher_verdict verdict) {
    tree.node(name, [&] {
        tree.text("compatible", "syscon-" + name);
        tree.cells("regmap", {finisher_handle});
        tree.cells("offset", {0});
        tree.cells("value", {verdict});
    });
}

void describe_plic(Writer& tree, unsigned harts) {
    tree.device("plic", "sifive,plic-1.0.0\0riscv,plic0"sv, BOARD_PLIC, BOARD_PLIC_SIZE, [&] {
        tree.interrupt_controller(wired_handle);
        tree.cells("riscv,ndev", {BOARD_IRQ_COUNT - 1});
        tree.cells("interrupts-extended", to_each_hart(harts, {machine_external, supervisor_external}));
    });
}

void describe_aia(Writer& tree, unsigned harts) {
    const auto describe_imsic = [&](std::uint64_t base, Handle handle, HartInterrupt interrupt) {
        tree.device("imsics", "riscv,imsics", base, std::uint64_t{harts} * BOARD_IMSIC_STRIDE, [&] {
            tree.interrupt_controller(handle, 0);
            tree.cells("msi-controller", {});
            tree.cells("#msi-cells", {0});
            tree.cells("riscv,num-ids", {cpu::InterruptFile::last_identity});
            tree.cells("interrupts-extended", to_each_hart(harts, {interrupt}));
        });
    };
    describe_imsic(BOARD_MACHINE_IMSIC, machine_imsic_handle, machine_external);
    describe_imsic(BOARD_SUPERVISOR_IMSIC, supervisor_imsic_handle, supervisor_external);
    tree.device("aplic", "riscv,aplic", BOARD_APLIC, BOARD_APLIC_SIZE, [&] {
        tree.interrupt_controller(wired_handle, 2);
        tree.cells("riscv,num-sources", {BOARD_IRQ_COUNT - 1});
        tree.cells("msi-parent", {supervisor_imsic_handle});
    });
}

void describe_devices(Writer& tree, const BoardConfiguration& board) {
    tree.text("compatible", "simple-bus");
    tree.addressing(2, 2);
    tree.cells("ranges", {});
    tree.device("test", "sifive,test1\0sifive,test0\0syscon"sv, BOARD_FINISHER, BOARD_DEVICE_SIZE,
                [&] { tree.cells("phandle", {finisher_handle}); });
    tree.device("clint", "sifive,clint0\0riscv,clint0"sv, BOARD_CLINT, BOARD_CLINT_SIZE, [&] {
        tree.cells("interrupts-extended", to_each_hart(board.harts, {software, timer}));
    });
    board.aia ? describe_aia(tree, board.harts) : describe_plic(tree, board.harts);
    tree.device("serial", "ns16550a", BOARD_UART, BOARD_DEVICE_SIZE, [&] {
        tree.cells("clock-frequency", {3'686'400});
        tree.cells("interrupts-extended", wire(board, BOARD_IRQ_UART));
    });
    for (const DeviceNode& device : board.devices)
        tree.device(device.name, device.compatible, device.base, device.size, [&] {
            if (device.interrupt != 0)
                tree.cells("interrupts-extended", wire(board, device.interrupt));
        });
    if (board.pcie)
        tree.device("pci", "pci-host-ecam-generic", BOARD_ECAM, BOARD_ECAM_SIZE, [&] { describe_pci(tree, board); });
}

} // namespace

std::vector<std::uint8_t> make_device_tree(const BoardConfiguration& board) {
    Writer tree;
    tree.node("", [&] {
        tree.addressing(2, 2);
        tree.text("compatible", "coffer,virt\0riscv-virtio"sv);
        tree.text("model", "Coffer");
        tree.node("chosen", [&] { describe_choices(tree, board); });
        tree.node(fmt::format("memory@{:x}", BOARD_RAM), [&] {
            tree.text("device_type", "memory");
            tree.range(BOARD_RAM, board.memory.count);
        });
        if (board.persistent_memory.count > 0)
            tree.device("pmem", "pmem-region", BOARD_PMEM, board.persistent_memory.count, [] {});
        describe_switch(tree, "poweroff", FINISHER_PASS);
        describe_switch(tree, "reboot", FINISHER_RESTART);
        tree.node("cpus", [&] { describe_harts(tree, board); });
        tree.node("soc", [&] { describe_devices(tree, board); });
    });
    return tree.finish();
}

} // namespace coffer::machines
