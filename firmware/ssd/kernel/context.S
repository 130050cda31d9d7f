/* Passing the core from task to task. Between two, the scheduler runs on the boot stack. It keeps nothing in registers
 * from one turn to the next, so a switch saves one set of them and restores one. */

#include "firmware/runtime/saved_registers.inc"

    .cfi_sections .debug_frame
    .text

/* void task_suspend(void** save): leaves the running task's stack pointer in `save`, and returns when it runs again. */
    .globl task_suspend
    .type task_suspend, @function
task_suspend:
    .cfi_startproc
    addi sp, sp, -112
    .cfi_def_cfa_offset 112
    each_saved sd
    sd sp, 0(a0)
    ld sp, scheduler_stack
    .cfi_def_cfa_offset 16
    .cfi_offset ra, -8          /* A backtrace from the scheduler leads to the caller of tasks_run. */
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
    .cfi_endproc
    .size task_suspend, . - task_suspend

    .globl tasks_run
    .type tasks_run, @function
tasks_run:
    addi sp, sp, -16
    sd ra, 8(sp)
    sd sp, scheduler_stack, t0
    j .Lschedule
    .size tasks_run, . - tasks_run

    .bss
    .balign 8
scheduler_stack:
    .space 8
