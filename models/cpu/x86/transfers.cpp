// Translated loads and stores. They make the look-ups of Mmu::shortcut and MemoryPort::hit inline.

#include "models/cpu/x86/block_emitter.hpp"

namespace coffer::cpu::x86 {

using asmjit::x86::ptr;

void BlockEmitter::transfer(Access access) {
    const Behaviour& behaviour = op_->instruction.behaviour();
    if (behaviour.kind == Kind::float_load || behaviour.kind == Kind::float_store) {
        cmp(member(path.float_status.state), fp::Status::dirty);
        jne(bail_out());
    }

    Mem bytes;
    if (path.memory.has_borrowed()) {
        address_in(rax);
        if (path.mmu.mode() != 0)
            translate_address(access);
        bytes = in_line(access);
    } else if (path.mmu.mode() != 0) {
        address_in(rax);
        test(al, behaviour.size - 1); // An aligned access cannot run on into another page.
        jnz(bail_out());
        translate_address(access);
        bytes = in_region(rax);
    } else {
        bytes = from_base();
    }
    bytes.setSize(behaviour.size);
    if (access == Access::read)
        load(bytes);
    else
        store(bytes);
}

void BlockEmitter::address_in(const Gp& address) {
    const Gp base = in_register(place_of(op_->instruction.rs1), address);
    if (op_->instruction.immediate != 0)
        lea(address, ptr(base, op_->instruction.immediate));
    else
        copy(address, base);
}

/// Makes the address in rax physical.
void BlockEmitter::translate_address(Access access) {
    static_assert(sizeof(Tlb::Shortcut) == 3 << 3 && Tlb::shortcut_count == 256);
    const Tlb::Shortcut& first = path.mmu.data_tlb().shortcuts().front();
    mov(rdx, rax);
    shr(rdx, std::countr_zero(page_size));
    rorx(rcx, rax, Tlb::folded_from);
    xor_(ecx, edx);
    movzx(ecx, cl);
    lea(ecx, ptr(rcx, rcx, 1));
    cmp(rdx, element(first.page, rcx, 3));
    jne(bail_out());
    movzx(edx, member(path.mmu.wanted(access == Access::write ? Use::store : Use::load)));
    test(element(first.rights, rcx, 3), dx);
    jz(bail_out());
    add(rax, element(first.offset, rcx, 3));
}

/// For the physical address in rax.
Mem BlockEmitter::in_line(Access access) {
    const MemoryPort::Lines& lines = path.memory.lines();
    Stub& miss = add_stub(&BlockEmitter::refill);
    rorx(rcx, rax, std::countr_zero(line_size));
    and_(ecx, MemoryPort::Lines::count - 1);
    sub(rax, element(lines.tags_for(access).front(), rcx, 3));
    cmp(rax, line_size - op_->instruction.behaviour().size);
    ja(miss.entry);
    add(rax, element(lines.data.front(), rcx, 3));
    vpsubq(xmm15, xmm15, xmm14);
    bind(miss.back = newLabel());
    return ptr(rax);
}

void BlockEmitter::refill(const Stub& stub) {
    const Kind kind = stub.op->instruction.behaviour().kind;
    const Access access = kind == Kind::store || kind == Kind::float_store ? Access::write : Access::read;
    mov(rdx, Imm(stub.op));
    call(Imm(trampolines_.refill[static_cast<int>(access)]));
    jnz(stub.back);
    attempt(stub);
}

Mem BlockEmitter::in_region(const Operand& address) {
    const MemoryPort::Region& region = path.memory.interior();
    copy(rdx, address);
    sub(rdx, member(region.first));
    cmp(rdx, member(region.size));
    jae(bail_out());
    add(rdx, member(region.data));
    return ptr(rdx);
}

/// A run of accesses from one base register shares one check. The code may then not be entered within the run.
Mem BlockEmitter::from_base() {
    const Instruction& instruction = op_->instruction;
    if (base_ && base_->guest == instruction.rs1) {
        std::fill(&is_entry_[base_->since->retired + 1], &is_entry_[op_->retired] + 1, false);
    } else {
        in_region(place_of(instruction.rs1));
        base_ = {instruction.rs1, op_};
    }
    return ptr(rdx, instruction.immediate);
}

void BlockEmitter::load(const Mem& bytes) {
    const Behaviour& behaviour = op_->instruction.behaviour();
    const Gp result = result_for(op_->instruction.rd);
    if (behaviour.size == 8)
        mov(result, bytes);
    else if (behaviour.is_signed)
        emit(behaviour.size == 4 ? Inst::kIdMovsxd : Inst::kIdMovsx, result, bytes);
    else
        emit(behaviour.size == 4 ? Inst::kIdMov : Inst::kIdMovzx, result.r32(), bytes);
    if (behaviour.floats.rd && behaviour.size == sizeof(fp::Single)) {
        mov(rcx, Imm(fp::box));
        or_(result, rcx);
    }
    copy(place_of(op_->instruction.rd), result);
}

void BlockEmitter::store(const Mem& bytes) {
    const Operand value = value_of(op_->instruction.rs2);
    copy(bytes, narrowed(value.isMem() ? in_register(value, rcx) : value, bytes.size()));
}

} // namespace coffer::cpu::x86
