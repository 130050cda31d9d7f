/* int call_on_stack(const void* argument, int (*function)(const void*), void* stack_top) */

    .text
    .globl call_on_stack
    .type call_on_stack, @function
call_on_stack:
    addi sp, sp, -16
    sd ra, 8(sp)
    sd s0, 0(sp)
    mv s0, sp
    mv sp, a2
    jalr a1
    mv sp, s0
    ld s0, 0(sp)
    ld ra, 8(sp)
    addi sp, sp, 16
    ret
    .size call_on_stack, . - call_on_stack
