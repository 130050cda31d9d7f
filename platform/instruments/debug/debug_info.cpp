#include "platform/instruments/debug/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <memory>
#include <unistd.h>
#include <utility>

namespace coffer::debug {
namespace {

std::vector<Dwarf_Die> units_of(Dwarf* dwarf) {
    std::vector<Dwarf_Die> units;
    Dwarf_Die root;
    for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
        units.push_back(root);
    return units;
}

std::string tidy(const char* file) {
    return file != nullptr ? std::filesystem::path(file).lexically_normal().string() : "";
}

DebugInfo::Line line_of(Dwarf_Line* row) {
    int number = 0;
    if (dwarf_lineno(row, &number) != 0)
        return {};
    return {tidy(dwarf_linesrc(row, nullptr, nullptr)), number};
}

DebugInfo::Line call_site_of(Dwarf_Die& inlined, Dwarf_Die& unit) {
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, number = 0;
    Dwarf_Files* files = nullptr;
    if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &number) != 0 ||
        dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
        return {};
    return {tidy(dwarf_filesrc(files, file, nullptr, nullptr)), static_cast<int>(number)};
}

/// The innermost first.
std::vector<Dwarf_Die> functions_at(Dwarf_Die scope, std::uint64_t address) {
    std::vector<Dwarf_Die> functions;
    for (int status = dwarf_child(&scope, &scope); status == 0;) {
        const int tag = dwarf_tag(&scope);
        if (tag == DW_TAG_namespace) {
            if (functions = functions_at(scope, address); !functions.empty())
                break;
        }
        const bool holds = dwarf_haspc(&scope, address) > 0;
        if (holds && (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine))
            functions.insert(functions.begin(), scope);
        status = holds ? dwarf_child(&scope, &scope) : dwarf_siblingof(&scope, &scope);
    }
    return functions;
}

/// Only the operations into which libdw turns the ordinary rules of call frame information.
std::optional<std::uint64_t> evaluate(std::span<const Dwarf_Op> expression, const cpu::Snapshot& frame,
                                      std::uint64_t frame_address) {
    std::uint64_t value = 0;
    for (const Dwarf_Op& op : expression) {
        if ((op.atom == DW_OP_bregx || op.atom == DW_OP_regx) && op.number < frame.x.size())
            value = frame.x[op.number] + (op.atom == DW_OP_bregx ? op.number2 : 0);
        else if (op.atom == DW_OP_call_frame_cfa)
            value = frame_address;
        else if (op.atom == DW_OP_plus_uconst)
            value += op.number;
        else if (op.atom != DW_OP_stack_value)
            return std::nullopt;
    }
    return value;
}

} // namespace

DebugInfo::DebugInfo(const std::filesystem::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_NONBLOCK)) {
    elf_version(EV_CURRENT);
    elf_ = elf_begin(descriptor_, ELF_C_READ_MMAP, nullptr);
    dwarf_ = elf_ != nullptr ? dwarf_begin_elf(elf_, DWARF_C_READ, nullptr) : nullptr;
    eh_frame_ = dwarf_getcfi_elf(elf_);
}

DebugInfo::~DebugInfo() {
    dwarf_cfi_end(eh_frame_);
    dwarf_end(dwarf_);
    elf_end(elf_);
    if (descriptor_ >= 0)
        close(descriptor_);
}

std::vector<DebugInfo::Place> DebugInfo::places_at(std::uint64_t address) const {
    for (Dwarf_Die& unit : units_of(dwarf_)) {
        if (dwarf_haspc(&unit, address) <= 0)
            continue;
        std::vector<Place> places;
        Line line = line_of(dwarf_getsrc_die(&unit, address));
        for (Dwarf_Die& function : functions_at(unit, address)) {
            const char* const name = dwarf_diename(&function);
            places.push_back({name != nullptr ? name : "", std::exchange(line, call_site_of(function, unit))});
        }
        return places.empty() ? std::vector<Place>{{"", line}} : places;
    }
    return {{}};
}

std::vector<DebugInfo::Statement> DebugInfo::statements() const {
    std::vector<Statement> found;
    for (Dwarf_Die& unit : units_of(dwarf_)) {
        Dwarf_Lines* rows = nullptr;
        std::size_t count = 0;
        if (dwarf_getsrclines(&unit, &rows, &count) != 0)
            continue;
        for (std::size_t index = 0; index < count; ++index) {
            Dwarf_Line* const row = dwarf_onesrcline(rows, index);
            Dwarf_Addr address = 0;
            bool begins = false, ends_sequence = false;
            dwarf_lineaddr(row, &address);
            dwarf_linebeginstatement(row, &begins);
            dwarf_lineendsequence(row, &ends_sequence);
            if (const Line line = line_of(row); begins && !ends_sequence && line.number > 0)
                found.push_back({address, line});
        }
    }
    return found;
}

std::optional<cpu::Snapshot> DebugInfo::unwind(std::uint64_t address, const cpu::Snapshot& frame,
                                               const WordReader& read) const {
    constexpr unsigned stack_pointer = 2;
    Dwarf_Frame* rules = nullptr;
    if (dwarf_cfi_addrframe(dwarf_getcfi(dwarf_), address, &rules) != 0 &&
        dwarf_cfi_addrframe(eh_frame_, address, &rules) != 0)
        return std::nullopt;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(rules, std::free);

    Dwarf_Op* ops = nullptr;
    std::size_t count = 0;
    const auto link = static_cast<unsigned>(dwarf_frame_info(rules, nullptr, nullptr, nullptr));
    if (link >= frame.x.size() || dwarf_frame_cfa(rules, &ops, &count) != 0 || count == 0)
        return std::nullopt;
    const auto frame_address = evaluate({ops, count}, frame, 0);
    if (!frame_address)
        return std::nullopt;

    cpu::Snapshot caller = frame;
    for (unsigned number = 1; number < frame.x.size(); ++number) {
        std::array<Dwarf_Op, 3> room;
        if (dwarf_frame_register(rules, static_cast<int>(number), room.data(), &ops, &count) != 0 || count == 0)
            continue;
        auto value = evaluate({ops, count}, frame, *frame_address);
        if (value && ops[count - 1].atom != DW_OP_stack_value && ops[count - 1].atom != DW_OP_regx)
            value = read(*value);
        if (!value)
            return std::nullopt;
        caller.x[number] = *value;
    }
    caller.x[stack_pointer] = *frame_address;
    caller.pc = caller.x[link];
    return caller;
}

} // namespace coffer::debug
