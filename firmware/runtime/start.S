/* From reset to C. Whoever loads the ELF file has cleared .bss. */

#include "firmware/runtime/stacks.h"

#define MOST_HARTS 8

    .section .text.start, "ax"
    .globl _start
_start:
    csrr a0, mhartid
    li t0, MOST_HARTS
    bgeu a0, t0, park
    la tp, stacks               /* The C library's thread-local variables lie at the bottom of the stack. */
    slli t0, a0, STACK_SHIFT
    add tp, tp, t0
    li t0, 1 << STACK_SHIFT
    add sp, tp, t0
    call boot
park:
    wfi
    j park

    .bss
    .balign 16
    .globl stacks
stacks:
    .space MOST_HARTS << STACK_SHIFT
