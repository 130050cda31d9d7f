// Translated floating-point computations.
//
// IEEE 754 fixes the result of an operation, so the host's unit gives the guest's result if it rounds in the same way
// and no NaN is involved. Its flags are never read. It is used only where the one flag that the operation could raise
// is `inexact`, and the guest's is set already, as it nearly always is in a program that computes. Every other case
// calls the function of float_arithmetic.hpp.

#include "models/cpu/x86/block_emitter.hpp"

#include <cfenv>

namespace coffer::cpu::x86 {
namespace {

using asmjit::InstId;

/// One instruction of F or D, as it is being written inline.
class FloatEmitter {
public:
    FloatEmitter(BlockEmitter& code, const Instruction& instruction)
        : code_(code), instruction_(instruction), is_double_(field(instruction.encoding, 25, 25) != 0),
          software_(code.fallback()) {}

    /// A sum that is tiny is exact, but any other tiny result may have underflowed.
    enum class Tiny { is_exact, may_underflow };

    template <InstId on_single, InstId on_double, Tiny tiny>
    void arithmetic() {
        require_rounding(fp::Rounding::nearest_even);
        fetch(xmm0, instruction_.rs1, is_double_);
        code_.emit(is_double_ ? on_double : on_single, xmm0, xmm0, source(instruction_.rs2, is_double_));
        deliver(tiny);
    }

    template <InstId on_single, InstId on_double>
    void fused() {
        require_rounding(fp::Rounding::nearest_even);
        fetch(xmm0, instruction_.rs1, is_double_);
        fetch(xmm1, instruction_.rs2, is_double_);
        const Mem addend = source(float_register(field(instruction_.encoding, 31, 27)), is_double_);
        code_.emit(is_double_ ? on_double : on_single, xmm0, xmm1, addend);
        deliver(Tiny::may_underflow);
    }

    void square_root() {
        require_rounding(fp::Rounding::nearest_even);
        fetch(xmm0, instruction_.rs1, is_double_);
        code_.emit(is_double_ ? Inst::kIdVsqrtsd : Inst::kIdVsqrtss, xmm0, xmm0, xmm0);
        deliver(Tiny::is_exact);
    }

    void convert() {
        require_rounding(fp::Rounding::nearest_even);
        fetch(xmm0, instruction_.rs1, !is_double_);
        code_.emit(is_double_ ? Inst::kIdVcvtss2sd : Inst::kIdVcvtsd2ss, xmm0, xmm0, xmm0);
        deliver(is_double_ ? Tiny::is_exact : Tiny::may_underflow);
    }

    template <unsigned size>
    void from_integer() {
        require_rounding(fp::Rounding::nearest_even);
        const Operand integer = code_.narrowed(code_.place_of(instruction_.rs1), size);
        code_.vpxor(xmm0, xmm0, xmm0);
        code_.emit(is_double_ ? Inst::kIdVcvtsi2sd : Inst::kIdVcvtsi2ss, xmm0, xmm0, integer);
        deliver(Tiny::is_exact);
    }

    /// The host gives the most negative integer for whatever is out of range.
    template <unsigned size>
    void to_integer() {
        require_rounding(fp::Rounding::toward_zero);
        const Operand integer = code_.narrowed(rax, size);
        code_.emit(is_double_ ? Inst::kIdVcvttsd2si : Inst::kIdVcvttss2si, integer,
                   source(instruction_.rs1, is_double_));
        code_.emit(Inst::kIdCmp, integer, Imm(1));
        code_.jo(software_);
        if (size == 4)
            code_.movsxd(rax, eax);
        deliver_bits();
    }

    template <InstId set_if>
    void compare() {
        require_dirty();
        fetch(xmm0, instruction_.rs1, is_double_);
        const Mem other = source(instruction_.rs2, is_double_);
        code_.xor_(eax, eax);
        code_.emit(is_double_ ? Inst::kIdVucomisd : Inst::kIdVucomiss, xmm0, other);
        code_.jp(software_);
        code_.emit(set_if, al);
        deliver_bits();
    }

    /// The sign of the result is that of the first operand, flipped or not. A single keeps the first operand's box.
    enum class Flip { to_second, to_its_opposite, by_second };
    template <Flip flip>
    void inject_sign() {
        require_dirty();
        const Mem first = source(instruction_.rs1, is_double_), second = source(instruction_.rs2, is_double_);
        const Gp flips = is_double_ ? Gp(rax) : Gp(eax);
        code_.mov(flips, second);
        if (flip != Flip::by_second)
            code_.xor_(flips, first);
        if (flip == Flip::to_its_opposite)
            code_.not_(flips);
        code_.shr(flips, 8 * flips.size() - 1);
        code_.shl(flips, 8 * flips.size() - 1);
        code_.emit(Inst::kIdXor, rax, code_.place_of(instruction_.rs1));
        deliver_bits();
    }

    void move() {
        require_dirty();
        code_.copy(rax, code_.place_of(instruction_.rs1));
        if (!is_double_ && instruction_.behaviour().floats.rd)
            box();
        else if (!is_double_)
            code_.movsxd(rax, eax);
        deliver_bits();
    }

private:
    /// If the registers are dirty already, the unit is on and the instruction leaves its state alone.
    void require_dirty() {
        code_.cmp(code_.member(code_.path.float_status.state), fp::Status::dirty);
        code_.jne(software_);
    }

    /// Also requires that the registers are dirty and that `inexact` is set.
    void require_rounding(fp::Rounding rounding) {
        const unsigned asked = field(instruction_.encoding, 14, 12), wanted = static_cast<unsigned>(rounding);
        if (asked != wanted && asked != fp::dynamic_rounding)
            code_.jmp(software_);
        const auto bits_of = [](fp::Status status) { return std::bit_cast<std::uint32_t>(status); };
        const std::uint8_t mode_mask = asked == fp::dynamic_rounding ? UINT8_MAX : 0;
        code_.mov(eax, code_.member(code_.path.float_status));
        code_.and_(eax, bits_of({fp::inexact, mode_mask, fp::Status::State{UINT8_MAX}}));
        code_.cmp(eax, bits_of({fp::inexact, static_cast<std::uint8_t>(wanted & mode_mask), fp::Status::dirty}));
        code_.jne(software_);
    }

    /// A single that is not boxed counts as a NaN.
    Mem source(unsigned index, bool is_double) {
        Mem place = code_.member(code_.path.registers[index]);
        if (is_double)
            return place;
        place.setSize(sizeof(fp::Single));
        code_.cmp(place.cloneAdjusted(sizeof(fp::Single)), -1);
        code_.jne(software_);
        return place;
    }

    void fetch(const asmjit::x86::Xmm& into, unsigned index, bool is_double) {
        code_.emit(is_double ? Inst::kIdVmovsd : Inst::kIdVmovss, into, source(index, is_double));
    }

    /// Takes the result from xmm0 if its exponent shows that it is finite, and that it cannot have underflowed.
    void deliver(Tiny tiny) {
        const unsigned precision = is_double_ ? fp::Double::precision : fp::Single::precision;
        const unsigned infinite = (1U << ((is_double_ ? fp::Double::width : fp::Single::width) - precision)) - 1;
        const unsigned least = tiny == Tiny::is_exact ? 0 : 2;
        code_.vmovq(rax, xmm0);
        code_.rorx(rcx, rax, precision - 1);
        code_.and_(ecx, infinite);
        if (least != 0)
            code_.sub(ecx, least);
        code_.cmp(ecx, infinite - least);
        code_.jae(software_);
        if (is_double_) {
            code_.vmovsd(code_.member(code_.path.registers[instruction_.rd]), xmm0);
            return;
        }
        box();
        deliver_bits();
    }

    void box() {
        code_.mov(rcx, Imm(fp::box));
        code_.or_(rax, rcx);
    }

    void deliver_bits() { code_.copy(code_.place_of(instruction_.rd), rax); }

    BlockEmitter& code_;
    const Instruction& instruction_;
    const bool is_double_;
    const Label software_;
};

/// The instructions of single and of double precision that one function writes.
struct FloatInline {
    std::string_view on_single, on_double;
    void (FloatEmitter::*write)();
};

using F = FloatEmitter;

// The host negates the product of its "nm" forms alone, and the guest's names have those two the other way round.
// clang-format off
constexpr auto float_inlines = std::to_array<FloatInline>({
    {"fadd.s",   "fadd.d",   &F::arithmetic<Inst::kIdVaddss, Inst::kIdVaddsd, F::Tiny::is_exact>},
    {"fsub.s",   "fsub.d",   &F::arithmetic<Inst::kIdVsubss, Inst::kIdVsubsd, F::Tiny::is_exact>},
    {"fmul.s",   "fmul.d",   &F::arithmetic<Inst::kIdVmulss, Inst::kIdVmulsd, F::Tiny::may_underflow>},
    {"fdiv.s",   "fdiv.d",   &F::arithmetic<Inst::kIdVdivss, Inst::kIdVdivsd, F::Tiny::may_underflow>},
    {"fmadd.s",  "fmadd.d",  &F::fused<Inst::kIdVfmadd213ss, Inst::kIdVfmadd213sd>},
    {"fmsub.s",  "fmsub.d",  &F::fused<Inst::kIdVfmsub213ss, Inst::kIdVfmsub213sd>},
    {"fnmsub.s", "fnmsub.d", &F::fused<Inst::kIdVfnmadd213ss, Inst::kIdVfnmadd213sd>},
    {"fnmadd.s", "fnmadd.d", &F::fused<Inst::kIdVfnmsub213ss, Inst::kIdVfnmsub213sd>},
    {"fsqrt.s",  "fsqrt.d",  &F::square_root},
    {"fcvt.s.d", "fcvt.d.s", &F::convert},
    {"fcvt.s.w", "fcvt.d.w", &F::from_integer<4>},
    {"fcvt.s.l", "fcvt.d.l", &F::from_integer<8>},
    {"fcvt.w.s", "fcvt.w.d", &F::to_integer<4>},
    {"fcvt.l.s", "fcvt.l.d", &F::to_integer<8>},
    {"feq.s",    "feq.d",    &F::compare<Inst::kIdSete>},
    {"flt.s",    "flt.d",    &F::compare<Inst::kIdSetb>},
    {"fle.s",    "fle.d",    &F::compare<Inst::kIdSetbe>},
    {"fsgnj.s",  "fsgnj.d",  &F::inject_sign<F::Flip::to_second>},
    {"fsgnjn.s", "fsgnjn.d", &F::inject_sign<F::Flip::to_its_opposite>},
    {"fsgnjx.s", "fsgnjx.d", &F::inject_sign<F::Flip::by_second>},
    {"fmv.x.w",  "fmv.x.d",  &F::move},
    {"fmv.w.x",  "fmv.d.x",  &F::move},
});
// clang-format on

/// A program that is linked with `-ffast-math`, for one, has the unit flush subnormal numbers to zero.
bool host_unit_is_standard() {
    const volatile double tiny = std::numeric_limits<double>::denorm_min();
    return std::fegetround() == FE_TONEAREST && std::bit_cast<std::uint64_t>(tiny + tiny) == 2;
}

bool evaluate(const Op* op, std::uint64_t, Datapath& path) noexcept {
    return op->instruction.behaviour().evaluate(op->instruction, path.registers, path.float_status);
}

} // namespace

void BlockEmitter::compute_float() {
    const std::string_view name = op_->instruction.definition().name;
    const auto found = std::ranges::find_if(
        float_inlines, [&](const FloatInline& row) { return row.on_single == name || row.on_double == name; });
    if (found == float_inlines.end() || !host_unit_is_standard())
        return compute_float_by_call();
    FloatEmitter emitter(*this, op_->instruction);
    (emitter.*found->write)();
}

/// The function finds its operands in the Datapath, and leaves its result there.
void BlockEmitter::compute_float_by_call() {
    const Instruction& instruction = op_->instruction;
    copy(member(path.registers[instruction.rs1]), place_of(instruction.rs1));
    mov(rax, Imm(op_));
    call_function(evaluate);
    test(al, al);
    jz(bail_out());
    copy(place_of(instruction.rd), member(path.registers[instruction.rd]));
}

} // namespace coffer::cpu::x86
