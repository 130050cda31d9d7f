/* One image in RAM, at the address that the link gives as image_base. */
ENTRY(_start)

SECTIONS
{
    . = image_base;
    .start : { *(.text.start) }
    /* An image may ask for room for stacks below its code, so that one which overflows runs out of RAM and no more. */
    stack_area_start = ALIGN(16);
    . += DEFINED(stack_area_size) ? stack_area_size : 0;
    stack_area_end = .;
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    . = ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.*) }
    .tbss : { *(.tbss .tbss.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
    image_end = ALIGN(4096);
}
