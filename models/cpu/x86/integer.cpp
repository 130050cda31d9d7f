// Translated integer computations. Each function of arithmetic.hpp that the host has an instruction or two for is
// written inline, in all of its forms. Any other is called.

#include "models/cpu/x86/block_emitter.hpp"

namespace coffer::cpu::x86 {
namespace {

using asmjit::InstId;

/// Leaves a function of `a` and `b` in `out`. `a` is a register or memory, and `b` may be an immediate as well. `out`
/// is not `b`, unless it is `a` too. rcx is scratch.
using Inline = void (*)(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b);

/// An operation on words works on the lower halves of the registers, and then extends its result.
enum Width : unsigned { word = 4, whole = 8 };

template <Width width>
Gp part(const Gp& whole_register) {
    return Assembler::narrowed(whole_register, width).as<Gp>();
}

template <Width width>
void extend(BlockEmitter& code, const Gp& out) {
    if (width == word)
        code.movsxd(out, out.r32());
}

template <InstId id, Width width = whole>
void two_address(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    code.copy(out, a);
    code.emit(id, part<width>(out), code.narrowed(b, width));
    extend<width>(code, out);
}

template <Width width>
void addition(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    if (b == Imm(0) && width == word) {
        code.emit(Inst::kIdMovsxd, out, code.narrowed(a, word));
    } else if (b == Imm(0)) {
        code.copy(out, a);
    } else if (a.isReg() && a != out && !b.isMem()) {
        const Gp& base = a.as<Gp>();
        code.lea(out, b.isImm() ? asmjit::x86::ptr(base, b.as<Imm>().valueAs<std::int32_t>())
                                : asmjit::x86::ptr(base, b.as<Gp>()));
        extend<width>(code, out);
    } else {
        two_address<Inst::kIdAdd, width>(code, out, a, b);
    }
}

template <Width width>
void multiplication(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    two_address<Inst::kIdImul, width>(code, out, a, b.isImm() ? code.in_register(b, rcx) : b);
}

template <InstId id>
void upper_product(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    code.clobber_rdx();
    code.copy(rax, b);
    code.emit(id, rdx, rax, a);
    code.mov(out, rdx);
}

/// The host would trap on a divisor of 0, and may on one of -1.
template <InstId id, Width width, bool is_remainder>
void division(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    code.copy(rcx, b);
    code.lea(rax, asmjit::x86::ptr(rcx, 1));
    code.cmp(part<width>(rax), 1);
    code.jbe(code.fallback());
    code.copy(rax, a);
    if (id == Inst::kIdDiv)
        code.xor_(edx, edx);
    else
        code.emit(width == word ? Inst::kIdCdq : Inst::kIdCqo, part<width>(rdx), part<width>(rax));
    code.emit(id, part<width>(rdx), part<width>(rax), part<width>(rcx));
    code.copy(out, is_remainder ? rdx : rax);
    extend<width>(code, out);
}

/// The host takes a count modulo the width, as the guest does.
template <InstId id, InstId by_register, Width width>
void shift(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    if (b.isImm())
        return two_address<id, width>(code, out, a, Imm(b.as<Imm>().value() % (8 * width)));
    code.emit(by_register, part<width>(out), code.narrowed(a, width), part<width>(code.in_register(b, rcx)));
    extend<width>(code, out);
}

template <InstId id, Width width>
void rotation(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    if (b.isImm())
        return two_address<id, width>(code, out, a, Imm(b.as<Imm>().value() % (8 * width)));
    code.copy(rcx, b);
    code.copy(out, a);
    code.emit(id, part<width>(out), cl);
    extend<width>(code, out);
}

template <InstId set_if>
void comparison(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    code.xor_(ecx, ecx);
    code.emit(Inst::kIdCmp, b.isMem() ? code.in_register(a, rax) : a, b);
    code.emit(set_if, cl);
    code.mov(out, rcx);
}

template <InstId replace_if>
void selection(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    const Gp other = code.in_register(b, rcx);
    code.copy(out, a);
    code.cmp(out, other);
    code.emit(replace_if, out, other);
}

template <unsigned count, Width width>
void scaled_sum(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    if (width == word)
        code.emit(Inst::kIdMov, ecx, code.narrowed(a, word));
    const Gp index = width == word ? Gp(rcx) : code.in_register(a, rcx);
    code.lea(out, asmjit::x86::ptr(code.in_register(b, rax), index, count));
}

void shifted_word(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    code.emit(Inst::kIdMov, out.r32(), code.narrowed(a, word));
    shift<Inst::kIdShl, Inst::kIdShlx, whole>(code, out, out, b);
}

template <InstId id>
void with_inverse(BlockEmitter& code, const Gp& out, const Operand& a, const Operand& b) {
    code.copy(rcx, b);
    code.not_(rcx);
    two_address<id>(code, out, a, rcx);
}

template <InstId id, Width width = whole, unsigned source_size = width>
void one_source(BlockEmitter& code, const Gp& out, const Operand& a, const Operand&) {
    code.emit(id, part<width>(out), code.narrowed(a, source_size));
}

void byte_reversal(BlockEmitter& code, const Gp& out, const Operand& a, const Operand&) {
    code.copy(out, a);
    code.bswap(out);
}

// clang-format off
constexpr auto inlines = std::to_array<std::pair<alu::Function, Inline>>({
    {alu::add,     addition<whole>},
    {alu::addw,    addition<word>},
    {alu::sub,     two_address<Inst::kIdSub>},
    {alu::subw,    two_address<Inst::kIdSub, word>},
    {alu::bit_and, two_address<Inst::kIdAnd>},
    {alu::bit_or,  two_address<Inst::kIdOr>},
    {alu::bit_xor, two_address<Inst::kIdXor>},
    {alu::sll,     shift<Inst::kIdShl, Inst::kIdShlx, whole>},
    {alu::srl,     shift<Inst::kIdShr, Inst::kIdShrx, whole>},
    {alu::sra,     shift<Inst::kIdSar, Inst::kIdSarx, whole>},
    {alu::sllw,    shift<Inst::kIdShl, Inst::kIdShlx, word>},
    {alu::srlw,    shift<Inst::kIdShr, Inst::kIdShrx, word>},
    {alu::sraw,    shift<Inst::kIdSar, Inst::kIdSarx, word>},
    {alu::lt,      comparison<Inst::kIdSetl>},
    {alu::ltu,     comparison<Inst::kIdSetb>},

    {alu::mul,     multiplication<whole>},
    {alu::mulw,    multiplication<word>},
    {alu::mulh,    upper_product<Inst::kIdImul>},
    {alu::mulhu,   upper_product<Inst::kIdMul>},
    {alu::div,     division<Inst::kIdIdiv, whole, false>},
    {alu::divu,    division<Inst::kIdDiv, whole, false>},
    {alu::rem,     division<Inst::kIdIdiv, whole, true>},
    {alu::remu,    division<Inst::kIdDiv, whole, true>},
    {alu::divw,    division<Inst::kIdIdiv, word, false>},
    {alu::divuw,   division<Inst::kIdDiv, word, false>},
    {alu::remw,    division<Inst::kIdIdiv, word, true>},
    {alu::remuw,   division<Inst::kIdDiv, word, true>},

    {alu::shift_add<1>,    scaled_sum<1, whole>},
    {alu::shift_add<2>,    scaled_sum<2, whole>},
    {alu::shift_add<3>,    scaled_sum<3, whole>},
    {alu::shift_add_uw<0>, scaled_sum<0, word>},
    {alu::shift_add_uw<1>, scaled_sum<1, word>},
    {alu::shift_add_uw<2>, scaled_sum<2, word>},
    {alu::shift_add_uw<3>, scaled_sum<3, word>},
    {alu::sll_uw,          shifted_word},

    {alu::andn,    with_inverse<Inst::kIdAnd>},
    {alu::orn,     with_inverse<Inst::kIdOr>},
    {alu::xnor,    with_inverse<Inst::kIdXor>},
    {alu::min,     selection<Inst::kIdCmovg>},
    {alu::minu,    selection<Inst::kIdCmova>},
    {alu::max,     selection<Inst::kIdCmovl>},
    {alu::maxu,    selection<Inst::kIdCmovb>},
    {alu::rol,     rotation<Inst::kIdRol, whole>},
    {alu::ror,     rotation<Inst::kIdRor, whole>},
    {alu::rolw,    rotation<Inst::kIdRol, word>},
    {alu::rorw,    rotation<Inst::kIdRor, word>},
    {alu::of_first<alu::clz>,    one_source<Inst::kIdLzcnt>},
    {alu::of_first<alu::ctz>,    one_source<Inst::kIdTzcnt>},
    {alu::of_first<alu::cpop>,   one_source<Inst::kIdPopcnt>},
    {alu::of_first<alu::clzw>,   one_source<Inst::kIdLzcnt, word>},
    {alu::of_first<alu::ctzw>,   one_source<Inst::kIdTzcnt, word>},
    {alu::of_first<alu::cpopw>,  one_source<Inst::kIdPopcnt, word>},
    {alu::of_first<alu::sext_b>, one_source<Inst::kIdMovsx, whole, 1>},
    {alu::of_first<alu::sext_h>, one_source<Inst::kIdMovsx, whole, 2>},
    {alu::of_first<alu::zext_h>, one_source<Inst::kIdMovzx, word, 2>},
    {alu::of_first<alu::rev8>,   byte_reversal},
});
// clang-format on

Operand second_operand(const Assembler& code, const Instruction& instruction) {
    return instruction.definition().format == Format::r ? code.value_of(instruction.rs2) : Imm(instruction.immediate);
}

} // namespace

void BlockEmitter::compute() {
    const Instruction& instruction = op_->instruction;
    const alu::Function function = instruction.behaviour().combine;
    if (instruction.rd == destination(0))
        return;
    Operand a = place_of(instruction.rs1), b = second_operand(*this, instruction);
    if (const bool is_upper = instruction.definition().format == Format::u; is_upper || instruction.rs1 == 0) {
        if (b.isImm())
            return set(instruction.rd, function(is_upper ? op_->pc : 0, b.as<Imm>().value()), rax);
        if (function == alu::add) // This is how a move is compressed.
            a = std::exchange(b, Imm(0));
    }
    const auto found = std::ranges::find(inlines, function, &std::pair<alu::Function, Inline>::first);
    if (found == inlines.end())
        return compute_by_call();

    Gp out = result_for(instruction.rd);
    const bool commutes = function == alu::add || function == alu::addw || function == alu::bit_and ||
                          function == alu::bit_or || function == alu::bit_xor;
    if (out == b && commutes)
        std::swap(a, b);
    if (out == b && out != a)
        out = rax;
    found->second(*this, out, a, b);
    copy(place_of(instruction.rd), out);
}

void BlockEmitter::compute_by_call() {
    const Instruction& instruction = op_->instruction;
    copy(rax, value_of(instruction.rs1));
    copy(rdx, second_operand(*this, instruction));
    call_function(instruction.behaviour().combine);
    copy(place_of(instruction.rd), rax);
}

} // namespace coffer::cpu::x86
