#pragma once

#include "models/cpu/datapath.hpp"
#include "models/cpu/x86/code_buffer.hpp"

#include <utility>

/// The x86-64 back end of the Translator. Translated code keeps to these conventions:
///
/// - rbp points to the Datapath. The guest's busiest registers have host registers, and the others stay in the
/// Datapath.
/// - r15 holds the *progress* at the start of the block: the budget less one in its upper 48 bits, and the instructions
///   retired since translated code was entered in the lower 16. One addition updates both, and the sign says whether
///   the budget is spent. A jump hands the new value to the next block in rcx.
/// - xmm15 counts the hits in lent lines, and xmm14 holds minus one.
/// - rax, rcx, rdx and the lower xmm registers are scratch.
namespace coffer::cpu::x86 {

using namespace asmjit::x86::regs;
using asmjit::Imm;
using asmjit::Label;
using asmjit::Operand;
using asmjit::x86::Gp;
using asmjit::x86::Mem;
namespace Inst = asmjit::x86::Inst;

constexpr unsigned budget_shift = 16;

struct Allocation {
    unsigned guest;
    asmjit::x86::Gpq host;
};
/// These are sp, s0, s1 and a0 to a6, which compilers use most because compressed instructions can name them.
constexpr std::array<Allocation, 10> allocations{
    {{2, r12}, {8, r13}, {9, r14}, {10, rdi}, {11, rsi}, {12, r8}, {13, r9}, {14, r10}, {15, rbx}, {16, r11}}};

/// An assembler that appends to a code buffer, and knows where the guest's state is.
class Assembler : public asmjit::x86::Assembler {
public:
    Assembler(CodeBuffer& buffer, Datapath& datapath)
        : asmjit::x86::Assembler(&buffer.begin()), path(datapath), buffer_(buffer) {}

    Datapath& path;

    /// The offset in the code buffer that the next instruction will have.
    std::uint32_t here() const { return buffer_.used() + offset(); }
    std::uint8_t* address_of(std::uint32_t place) const { return buffer_.at(place); }
    void commit() { buffer_.commit(); }

    /// A part of the Datapath.
    template <typename T>
    Mem member(const T& part) const {
        const auto displacement = bytes_of(part).data() - bytes_of(path).data();
        return asmjit::x86::ptr(rbp, static_cast<std::int32_t>(displacement), sizeof part);
    }
    /// The same in an array: `index << shift` bytes after that part of the first element.
    template <typename T>
    Mem element(const T& part_of_first, const Gp& index, unsigned shift) const {
        Mem place = member(part_of_first);
        place.setIndex(index, shift);
        return place;
    }

    /// Where a guest register is: in a host register or in memory.
    Operand place_of(unsigned guest) const {
        for (const auto& [allocated, host] : allocations)
            if (allocated == guest)
                return host;
        return member(path.registers[guest]);
    }
    /// The same for reading, for which x0 is an immediate.
    Operand value_of(unsigned guest) const { return guest == 0 ? Operand(Imm(0)) : place_of(guest); }
    /// The register in which to compute a value for a guest register.
    Gp result_for(unsigned guest) const {
        const Operand place = place_of(guest);
        return place.isReg() ? place.as<Gp>() : Gp(rax);
    }

    /// The lower `size` bytes of an operand.
    static Operand narrowed(Operand operand, unsigned size) {
        if (operand.isMem())
            operand.as<Mem>().setSize(size);
        if (!operand.isReg())
            return operand;
        const Gp whole = operand.as<Gp>();
        return size == 8 ? whole : size == 4 ? whole.r32() : size == 2 ? Gp(whole.r16()) : Gp(whole.r8());
    }

    void copy(const Operand& to, const Operand& from) {
        if (to != from)
            emit(Inst::kIdMov, to, from);
    }
    /// The operand if it is a register, and otherwise `scratch` loaded with it.
    Gp in_register(const Operand& operand, const Gp& scratch) {
        if (operand.isReg())
            return operand.as<Gp>();
        copy(scratch, operand);
        return scratch;
    }
    /// Gives a guest register a value that is known now.
    void set(unsigned guest, std::uint64_t value, const Gp& scratch) {
        const Operand place = place_of(guest);
        if (place.isReg() || std::in_range<std::int32_t>(alu::as_signed(value)))
            copy(place, Imm(value));
        else
            copy(place, in_register(Imm(value), scratch));
    }

private:
    CodeBuffer& buffer_;
};

} // namespace coffer::cpu::x86
