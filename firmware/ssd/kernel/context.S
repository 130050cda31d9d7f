/* Passing the core from task to task. Between two, the scheduler runs on the boot stack. It keeps nothing in registers
 * from one turn to the next, so a switch saves one set of them and restores one. gp points at the core's `struct
 * core`, which begins with that stack's pointer. */

#include "firmware/runtime/saved_registers.inc"
#include "firmware/runtime/stacks.h"

    .cfi_sections .debug_frame
    .text

    .macro save_task
    addi sp, sp, -112
    .cfi_def_cfa_offset 112
    bleu sp, a0, .Loverflow     /* `save` lies just below the stack. */
    each_saved sd
    sd sp, 0(a0)
    ld sp, 0(gp)
    .cfi_def_cfa_offset 16
    .cfi_offset ra, -8          /* A backtrace from the scheduler leads to the caller of tasks_run. */
    .endm

/* void task_suspend_and_write(void** save, uint64_t word, uintptr_t address) */
    .globl task_suspend_and_write
    .type task_suspend_and_write, @function
task_suspend_and_write:
    .cfi_startproc
    save_task
    fence rw, o
    sd a1, 0(a2)
    j .Lschedule
    .cfi_endproc
    .size task_suspend_and_write, . - task_suspend_and_write

/* void task_suspend(void** save): leaves the running task's stack pointer in `save`, and returns when it runs again. */
    .globl task_suspend
    .type task_suspend, @function
task_suspend:
    .cfi_startproc
    save_task
.Lschedule:
    call task_schedule
    bnez a0, 2f
1:  call await_event
    call task_schedule
    beqz a0, 1b
2:  mv sp, a0
    .cfi_def_cfa_offset 112
    .cfi_offset ra, -112
    each_saved ld
    addi sp, sp, 112
    .cfi_def_cfa_offset 0
    .cfi_restore ra
    ret
.Loverflow:
    ebreak                      /* task_trap finds the cause. */
    .cfi_endproc
    .size task_suspend, . - task_suspend

    .globl tasks_run
    .type tasks_run, @function
tasks_run:
    addi sp, sp, -16
    sd ra, 8(sp)
    sd sp, 0(gp)
    la t0, task_trap
    csrw mtvec, t0
    j .Lschedule
    .size tasks_run, . - tasks_run

/* An exception may be the work of a stack that has overflowed, which is then reported instead. Any other happens again
 * with no handler, and the simulator reports it by name and symbol. */
    .macro each_temporary operation
    .set .Lplace, 0
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \operation \register, .Lplace(sp)
    .set .Lplace, .Lplace + 8
    .endr
    .endm

    .balign 4
    .type task_trap, @function
task_trap:
    csrw mtvec, zero
    csrw mscratch, sp
    addi sp, gp, -128
    each_temporary sd
    csrr a0, mscratch
    ld t0, 0(gp)                /* The scheduler's stack is no task's. */
    sub t0, t0, a0
    srli t0, t0, STACK_SHIFT
    bnez t0, 1f
    li a0, 0
1:  call tasks_check_stacks
    each_temporary ld
    csrr sp, mscratch
    mret
    .size task_trap, . - task_trap
