/* void switch_stack(void** save, void* restore) */

#include "firmware/runtime/saved_registers.inc"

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
