/* void switch_stack(void** save, void* restore): a stack that is not running ends with ra and s0 to s11. */

    .macro each_saved access
    .set offset, 0
    .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \access \register, offset(sp)
    .set offset, offset + 8
    .endr
    .endm

    .text
    .globl switch_stack
    .type switch_stack, @function
switch_stack:
    addi sp, sp, -112
    each_saved sd
    sd sp, 0(a0)
    mv sp, a1
    each_saved ld
    addi sp, sp, 112
    ret
    .size switch_stack, . - switch_stack
