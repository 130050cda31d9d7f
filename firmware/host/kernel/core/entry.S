/* The ways between the three modes. */

#define MPP 0x1800
#define MPP_SUPERVISOR 0x0800
#define MPIE 0x80
#define SPP 0x100
#define SSIP 0x2
#define CALL_FROM_SUPERVISOR 9

/* What machine mode keeps on the agent's stack while the kernel runs. */
#define AGENT_RA 0
#define AGENT_TP 8
#define AGENT_TRAP 16
#define HART 24
#define SAVED_T0 32
#define SAVED_T1 40
#define SAVED_PC 48
#define SAVED_STATUS 56
#define MACHINE_FRAME 64

#define FRAME_PC 256

    .macro function name
    .text
    .balign 4
    .globl \name
    .type \name, @function
\name:
    .endm

/* void supervise(struct hart* hart, void (*work)(void), uintptr_t stack) */
function supervise
    addi sp, sp, -MACHINE_FRAME
    sd ra, AGENT_RA(sp)
    sd tp, AGENT_TP(sp)
    sd a0, HART(sp)
    la t0, machine_trap
    csrrw t0, mtvec, t0
    sd t0, AGENT_TRAP(sp)
    csrw mscratch, sp
    mv tp, a0
    mv sp, a2
    li t0, MPP
    csrc mstatus, t0
    li t0, MPP_SUPERVISOR
    csrs mstatus, t0
    la t0, 1f
    csrw mepc, t0
    mret
1:  jalr a1
    ecall
    .size supervise, . - supervise

/* Every interrupt goes to the agent's handler first, as if it had come in machine mode: that clears the doorbell and
 * the timer, and serves the drives. Then the TLB is flushed if another hart asked, and the kernel is told to look. */
function machine_trap
    csrrw sp, mscratch, sp
    sd t0, SAVED_T0(sp)
    sd t1, SAVED_T1(sp)
    csrr t0, mcause
    bgez t0, exception

    csrr t0, mepc
    sd t0, SAVED_PC(sp)
    la t0, 1f
    csrw mepc, t0
    li t0, MPP
    csrrs t0, mstatus, t0
    sd t0, SAVED_STATUS(sp)
    li t0, MPIE
    csrc mstatus, t0
    ld t0, AGENT_TRAP(sp)
    csrw mtvec, t0
    jr t0
1:  la t0, machine_trap
    csrw mtvec, t0
    ld t0, SAVED_PC(sp)
    csrw mepc, t0
    ld t0, SAVED_STATUS(sp)
    csrw mstatus, t0

    ld t1, HART(sp)
    ld t0, 0(t1)
    beqz t0, 3f
    sfence.vma t0
    bgez t0, 2f
    sfence.vma
2:  sd zero, 0(t1)
3:  csrsi mip, SSIP
resume:
    ld t0, SAVED_T0(sp)
    ld t1, SAVED_T1(sp)
    csrrw sp, mscratch, sp
    mret

exception:
    li t1, CALL_FROM_SUPERVISOR
    beq t0, t1, 1f
    csrw mtvec, zero /* It happens again, and the simulator reports it. */
    j resume
1:  ld t0, AGENT_TRAP(sp)
    csrw mtvec, t0
    ld ra, AGENT_RA(sp)
    ld tp, AGENT_TP(sp)
    addi sp, sp, MACHINE_FRAME
    ret
    .size machine_trap, . - machine_trap

    .macro each_kept access
    .set offset, 0
    .irp register, ra, tp, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \access \register, offset(sp)
    .set offset, offset + 8
    .endr
    .endm

    .macro each_but_a0 access
    .irp n, 1,2,3,4,5,6,7,8,9,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \access x\n, 8 * \n(a0)
    .endr
    .endm

/* uint64_t enter_user(struct frame* frame). The frame's slot for x0 holds the kernel's stack pointer meanwhile. */
function enter_user
    addi sp, sp, -112
    each_kept sd
    sd sp, 0(a0)
    csrw sscratch, a0
    ld t0, FRAME_PC(a0)
    csrw sepc, t0
    li t0, SPP
    csrc sstatus, t0
    la t0, user_trap
    csrw stvec, t0
    each_but_a0 ld
    ld a0, 8 * 10(a0)
    sret
    .size enter_user, . - enter_user

function user_trap
    csrrw a0, sscratch, a0
    each_but_a0 sd
    csrr t0, sscratch
    sd t0, 8 * 10(a0)
    csrr t0, sepc
    sd t0, FRAME_PC(a0)
    la t0, kernel_trap
    csrw stvec, t0
    ld sp, 0(a0)
    each_kept ld
    addi sp, sp, 112
    csrr a0, scause
    ret
    .size user_trap, . - user_trap
