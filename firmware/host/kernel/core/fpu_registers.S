/* Moves the floating-point registers to and from a struct fpu_state, whose address is in a0. */

#define STATE_FCSR 256

    .option arch, +d
    .text

    .macro each_register access
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \access f\n, 8 * \n(a0)
    .endr
    .endm

    .globl fpu_load_registers
    .type fpu_load_registers, @function
fpu_load_registers:
    each_register fld
    ld t0, STATE_FCSR(a0)
    fscsr t0
    ret
    .size fpu_load_registers, . - fpu_load_registers

    .globl fpu_store_registers
    .type fpu_store_registers, @function
fpu_store_registers:
    each_register fsd
    frcsr t0
    sd t0, STATE_FCSR(a0)
    ret
    .size fpu_store_registers, . - fpu_store_registers
