#include "models/cpu/compressed.hpp"

#include "models/cpu/bits.hpp"
#include "models/cpu/encoding.hpp"

#include <array>

namespace coffer::cpu {
namespace {

// clang-format off
enum : std::uint32_t {
    reserved = 0,
    lui  = 0x0037, jal  = 0x006f, jalr = 0x0067, beq   = 0x0063, bne  = 0x1063, ebreak = 0x00100073,
    lw   = 0x2003, ld   = 0x3003, sw   = 0x2023, sd    = 0x3023, fld  = 0x3007, fsd    = 0x3027,
    addi = 0x0013, andi = 0x7013, slli = 0x1013, addiw = 0x001b, srli = 0x5013, srai   = 0x40005013,
    add  = 0x0033, addw = 0x003b, sub  = 0x40000033,             subw = 0x4000003b,
    bit_xor = 0x4033, bit_or = 0x6033, bit_and = 0x7033,
};
// clang-format on
enum : unsigned { zero, ra, sp };

/// The fields that several compressed formats share.
struct Fields {
    std::uint32_t bits;
    unsigned funct3 = field(bits, 15, 13);
    unsigned rd = field(bits, 11, 7);
    unsigned rs2 = field(bits, 6, 2);
    unsigned short_rs1 = 8 + field(bits, 9, 7);
    unsigned short_rs2 = 8 + field(bits, 4, 2);
    unsigned shift = field(bits, 12, 12, 5) | field(bits, 6, 2);
    std::uint32_t immediate = sign_extend(shift, 6);

    std::uint32_t operator()(unsigned high, unsigned low, unsigned to) const { return field(bits, high, low, to); }
};

std::uint32_t quadrant_0(const Fields& c) {
    const std::uint32_t word_offset = c(12, 10, 3) | c(6, 6, 2) | c(5, 5, 6);
    const std::uint32_t double_offset = c(12, 10, 3) | c(6, 5, 6);
    switch (c.funct3) {
    case 0: { // c.addi4spn
        const std::uint32_t offset = c(12, 11, 4) | c(10, 7, 6) | c(6, 6, 2) | c(5, 5, 3);
        return offset == 0 ? reserved : encode::i(addi, c.short_rs2, sp, offset);
    }
    case 1:
        return encode::i(fld, c.short_rs2, c.short_rs1, double_offset);
    case 2:
        return encode::i(lw, c.short_rs2, c.short_rs1, word_offset);
    case 3:
        return encode::i(ld, c.short_rs2, c.short_rs1, double_offset);
    case 5:
        return encode::s(fsd, c.short_rs1, c.short_rs2, double_offset);
    case 6:
        return encode::s(sw, c.short_rs1, c.short_rs2, word_offset);
    case 7:
        return encode::s(sd, c.short_rs1, c.short_rs2, double_offset);
    default:
        return reserved;
    }
}

std::uint32_t arithmetic(const Fields& c) {
    switch (c(11, 10, 0)) {
    case 0:
        return encode::i(srli, c.short_rs1, c.short_rs1, c.shift);
    case 1:
        return encode::i(srai, c.short_rs1, c.short_rs1, c.shift);
    case 2:
        return encode::i(andi, c.short_rs1, c.short_rs1, c.immediate);
    default:
        constexpr std::array operations{sub, bit_xor, bit_or, bit_and, subw, addw};
        const unsigned which = c(12, 12, 2) | c(6, 5, 0);
        return which < operations.size() ? encode::r(operations[which], c.short_rs1, c.short_rs1, c.short_rs2)
                                         : reserved;
    }
}

std::uint32_t quadrant_1(const Fields& c) {
    switch (c.funct3) {
    case 0:
        return encode::i(addi, c.rd, c.rd, c.immediate);
    case 1:
        return c.rd == zero ? reserved : encode::i(addiw, c.rd, c.rd, c.immediate);
    case 2: // c.li
        return encode::i(addi, c.rd, zero, c.immediate);
    case 3:
        if (c.immediate == 0)
            return reserved;
        if (c.rd != sp)
            return encode::u(lui, c.rd, c.immediate << 12);
        return encode::i(addi, sp, sp,
                         sign_extend(c(12, 12, 9) | c(6, 6, 4) | c(5, 5, 6) | c(4, 3, 7) | c(2, 2, 5), 10));
    case 4:
        return arithmetic(c);
    case 5: // c.j
        return encode::j(jal, zero,
                         sign_extend(c(12, 12, 11) | c(11, 11, 4) | c(10, 9, 8) | c(8, 8, 10) | c(7, 7, 6) |
                                         c(6, 6, 7) | c(5, 3, 1) | c(2, 2, 5),
                                     12));
    default: // c.beqz, c.bnez
        return encode::b(c.funct3 == 6 ? beq : bne, c.short_rs1, zero,
                         sign_extend(c(12, 12, 8) | c(11, 10, 3) | c(6, 5, 6) | c(4, 3, 1) | c(2, 2, 5), 9));
    }
}

/// c.mv and c.jr, or with bit 12 set c.add, c.jalr and c.ebreak.
std::uint32_t move_or_jump(const Fields& c) {
    const bool bit_12 = c(12, 12, 0) != 0;
    if (c.rs2 != zero)
        return encode::r(add, c.rd, bit_12 ? c.rd : zero, c.rs2);
    if (c.rd != zero)
        return encode::i(jalr, bit_12 ? ra : zero, c.rd, 0);
    return bit_12 ? ebreak : reserved;
}

std::uint32_t quadrant_2(const Fields& c) {
    const std::uint32_t double_load_offset = c(12, 12, 5) | c(6, 5, 3) | c(4, 2, 6);
    const std::uint32_t double_store_offset = c(12, 10, 3) | c(9, 7, 6);
    switch (c.funct3) {
    case 0:
        return encode::i(slli, c.rd, c.rd, c.shift);
    case 1:
        return encode::i(fld, c.rd, sp, double_load_offset);
    case 2:
        return c.rd == zero ? reserved : encode::i(lw, c.rd, sp, c(12, 12, 5) | c(6, 4, 2) | c(3, 2, 6));
    case 3:
        return c.rd == zero ? reserved : encode::i(ld, c.rd, sp, double_load_offset);
    case 4:
        return move_or_jump(c);
    case 5:
        return encode::s(fsd, sp, c.rs2, double_store_offset);
    case 6:
        return encode::s(sw, sp, c.rs2, c(12, 9, 2) | c(8, 7, 6));
    default:
        return encode::s(sd, sp, c.rs2, double_store_offset);
    }
}

} // namespace

std::uint32_t expand(std::uint16_t bits) {
    const Fields fields{bits};
    switch (field(bits, 1, 0)) {
    case 0:
        return quadrant_0(fields);
    case 1:
        return quadrant_1(fields);
    default:
        return quadrant_2(fields);
    }
}

} // namespace coffer::cpu
