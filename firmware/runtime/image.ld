/* One contiguous image in RAM, at the address that the link gives as image_base. */
ENTRY(_start)

SECTIONS
{
    . = image_base;
    .text : { *(.text.start) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    . = ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.*) }
    .tbss : { *(.tbss .tbss.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
    image_end = ALIGN(4096);
}
