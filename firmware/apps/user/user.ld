/* A program for the kernel, at USER_IMAGE: code and constants, and then data on pages of their own. */
ENTRY(process_entry)

PHDRS { code PT_LOAD; data PT_LOAD; locals PT_TLS; }

SECTIONS
{
    . = 0x40000000;
    .text : { *(.text .text.*) } :code
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :code
    . = ALIGN(4096);
    .tdata : { locals_start = .; *(.tdata .tdata.*) locals_data_end = .; } :data :locals
    .tbss : { *(.tbss .tbss.*) locals_end = .; } :data :locals
    .data : { *(.data .data.* .sdata .sdata.*) } :data
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data
}
