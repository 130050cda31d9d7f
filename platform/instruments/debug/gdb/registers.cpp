#include "platform/instruments/debug/gdb/registers.hpp"

#include <fmt/core.h>

#include <initializer_list>

namespace coffer::debug::gdb {
namespace {

struct Csr {
    const char* name;
    unsigned number;
};

constexpr std::initializer_list<Csr> float_csrs{{"fflags", 0x001}, {"frm", 0x002}, {"fcsr", 0x003}};

/// Those of the core's that have something behind them, except the addresses of PMP.
constexpr std::initializer_list<Csr> csrs{
    {"sstatus", 0x100},  {"sie", 0x104},     {"stvec", 0x105},      {"scounteren", 0x106}, {"senvcfg", 0x10a},
    {"sscratch", 0x140}, {"sepc", 0x141},    {"scause", 0x142},     {"stval", 0x143},      {"sip", 0x144},
    {"satp", 0x180},     {"mstatus", 0x300}, {"misa", 0x301},       {"medeleg", 0x302},    {"mideleg", 0x303},
    {"mie", 0x304},      {"mtvec", 0x305},   {"mcounteren", 0x306}, {"menvcfg", 0x30a},    {"mcountinhibit", 0x320},
    {"mscratch", 0x340}, {"mepc", 0x341},    {"mcause", 0x342},     {"mtval", 0x343},      {"mip", 0x344},
    {"pmpcfg0", 0x3a0},  {"pmpcfg2", 0x3a2}, {"mcycle", 0xb00},     {"minstret", 0xb02},   {"cycle", 0xc00},
    {"time", 0xc01},     {"instret", 0xc02}, {"mhartid", 0xf14}};
constexpr unsigned first_pmp_address = 0x3b0, pmp_entries = 16;

std::string describe() {
    // Left to itself GDB assumes Linux, and then steps by planting breakpoints, which lets interrupts in.
    std::string xml = R"(<?xml version="1.0"?><target><architecture>riscv:rv64</architecture><osabi>none</osabi>)";
    const auto add = [&](std::string_view name, unsigned number, std::string_view type = "uint64") {
        xml += fmt::format(R"(<reg name="{}" bitsize="64" regnum="{}" type="{}"{}/>)", name, number, type,
                           number >= registers::first_csr ? R"( save-restore="no")" : "");
    };

    xml += R"(<feature name="org.gnu.gdb.riscv.cpu">)";
    for (unsigned index = 0; index < registers::pc; ++index)
        add(fmt::format("x{}", index), index, "int");
    add("pc", registers::pc, "code_ptr");

    xml += R"(</feature><feature name="org.gnu.gdb.riscv.fpu">)";
    for (unsigned number = registers::first_float; number < registers::first_csr; ++number)
        add(fmt::format("f{}", number - registers::first_float), number, "ieee_double");
    for (const Csr& csr : float_csrs)
        add(csr.name, registers::first_csr + csr.number);

    xml += R"(</feature><feature name="org.gnu.gdb.riscv.csr">)";
    for (const Csr& csr : csrs)
        add(csr.name, registers::first_csr + csr.number);
    for (unsigned entry = 0; entry < pmp_entries; ++entry)
        add(fmt::format("pmpaddr{}", entry), registers::first_csr + first_pmp_address + entry);

    xml += R"(</feature><feature name="org.gnu.gdb.riscv.virtual">)";
    add("priv", registers::privilege);
    return xml + "</feature></target>";
}

} // namespace

const std::string& target_description() {
    static const std::string xml = describe();
    return xml;
}

} // namespace coffer::debug::gdb
