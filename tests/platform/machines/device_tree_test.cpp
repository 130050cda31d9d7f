#include "platform/machines/host/device_tree.hpp"
#include "tests/support/catch.hpp"

#include <libfdt.h>

namespace coffer::machines {
namespace {

using Cells = std::vector<std::uint32_t>;

/// The numbers in these tests are those of QEMU's `virt`.
struct Tree {
    int node(const std::string& path) const {
        const int offset = fdt_path_offset(blob.data(), path.c_str());
        REQUIRE(offset >= 0);
        return offset;
    }

    Cells cells(const std::string& path, const char* name) const {
        int size = 0;
        const auto* first = static_cast<const fdt32_t*>(fdt_getprop(blob.data(), node(path), name, &size));
        REQUIRE(first != nullptr);
        Cells values;
        for (int index = 0; index < size / 4; ++index)
            values.push_back(fdt32_ld(first + index));
        return values;
    }

    std::uint32_t handle(const std::string& path) const { return cells(path, "phandle").at(0); }

    std::vector<std::uint8_t> blob = make_device_tree({2, 5_GiB});
};

TEST_CASE("the device tree of the largest host is well formed") {
    const auto blob = make_device_tree({8, 64_GiB});
    CHECK(fdt_check_full(blob.data(), blob.size()) == 0);
    CHECK(fdt_path_offset(blob.data(), "/cpus/cpu@7") > 0);
    CHECK(fdt_path_offset(blob.data(), "/cpus/cpu@8") == -FDT_ERR_NOTFOUND);
}

TEST_CASE_METHOD(Tree, "the device tree names the cores' extensions") {
    const void* isa = fdt_getprop(blob.data(), node("/cpus/cpu@1"), "riscv,isa", nullptr);
    CHECK_THAT(static_cast<const char*>(isa),
               Equals("rv64imafdc_zicbom_zicntr_zicsr_zifencei_zba_zbb_zknd_zkne_zknh_sstc"));
    const void* mmu = fdt_getprop(blob.data(), node("/cpus/cpu@1"), "mmu-type", nullptr);
    CHECK_THAT(static_cast<const char*>(mmu), Equals("riscv,sv39"));
}

TEST_CASE_METHOD(Tree, "the device tree puts memory and devices where virt has them") {
    CHECK(cells("/memory", "reg") == Cells{0, 0x80000000, 1, 0x40000000});
    CHECK(cells("/cpus", "timebase-frequency") == Cells{10'000'000});
    const auto expect = [&](const char* path, const char* compatible, std::uint32_t base) {
        CHECK(fdt_node_check_compatible(blob.data(), node(path), compatible) == 0);
        CHECK(cells(path, "reg").at(1) == base);
    };
    expect("/soc/test", "sifive,test0", 0x100000);
    expect("/soc/clint", "riscv,clint0", 0x2000000);
    expect("/soc/plic", "riscv,plic0", 0xc000000);
    expect("/soc/pci", "pci-host-ecam-generic", 0x30000000);
    expect(static_cast<const char*>(fdt_getprop(blob.data(), node("/chosen"), "stdout-path", nullptr)), "ns16550a",
           0x10000000);
    CHECK(cells("/soc/pci", "ranges") == Cells{0x2000000, 0, 0x40000000, 0, 0x40000000, 0, 0x40000000});
}

TEST_CASE_METHOD(Tree, "the device tree says where the initramfs and persistent memory are") {
    blob = make_device_tree({1, 8_GiB, 16_GiB, false, "quiet", 0x1'8000'0000, 0x1'8000'0123});
    CHECK(cells("/chosen", "linux,initrd-start") == Cells{1, 0x8000'0000});
    CHECK(cells("/chosen", "linux,initrd-end") == Cells{1, 0x8000'0123});
    CHECK(fdt_node_check_compatible(blob.data(), node("/pmem"), "pmem-region") == 0);
    CHECK(cells("/pmem", "reg") == Cells{0x20, 0, 4, 0});
}

TEST_CASE_METHOD(Tree, "the device tree routes interrupts as virt does") {
    const std::uint32_t plic = handle("/soc/plic"), first = handle("/cpus/cpu@0/interrupt-controller"),
                        second = handle("/cpus/cpu@1/interrupt-controller");
    CHECK((plic != first && plic != second && first != second));
    CHECK(cells("/soc/clint", "interrupts-extended") == Cells{first, 3, first, 7, second, 3, second, 7});
    CHECK(cells("/soc/plic", "interrupts-extended") == Cells{first, 11, first, 9, second, 11, second, 9});
    CHECK(cells("/soc/serial", "interrupts-extended") == Cells{plic, 10});
    const Cells map = cells("/soc/pci", "interrupt-map");
    REQUIRE(map.size() == 96);
    CHECK(Cells(&map[24], &map[30]) == Cells{0x800, 0, 0, 1, plic, 0x21});
    CHECK(Cells(&map[42], &map[48]) == Cells{0x800, 0, 0, 4, plic, 0x20});
}

TEST_CASE_METHOD(Tree, "with AIA the device tree has the APLIC and the IMSICs in place of the PLIC") {
    blob =
        make_device_tree({.harts = 2, .memory = 1_GiB, .aia = true, .devices = {{"rtc", "a,b", 0x101000, 0x1000, 11}}});
    const std::uint32_t aplic = handle("/soc/aplic"), imsic = handle("/soc/imsics@28000000");
    CHECK(fdt_path_offset(blob.data(), "/soc/plic") == -FDT_ERR_NOTFOUND);
    CHECK(cells("/soc/imsics@28000000", "interrupts-extended") ==
          Cells{handle("/cpus/cpu@0/interrupt-controller"), 9, handle("/cpus/cpu@1/interrupt-controller"), 9});
    CHECK(cells("/soc/imsics@24000000", "reg") == Cells{0, 0x24000000, 0, 0x2000});
    CHECK((cells("/soc/pci", "msi-parent") == Cells{imsic} && cells("/soc/aplic", "msi-parent") == Cells{imsic}));
    CHECK(cells("/soc/rtc", "interrupts-extended") == Cells{aplic, 11, 4});
    CHECK(cells("/soc/pci", "interrupt-map").size() == 16 * 7);
    CHECK(cells("/poweroff", "regmap") == Cells{handle("/soc/test")});
}

} // namespace
} // namespace coffer::machines
