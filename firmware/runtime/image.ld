/* One image in RAM, at the address that the link gives as image_base. */
ENTRY(_start)

SECTIONS
{
    . = image_base;
    .start : { *(.text.start) }
    /* An image may ask for room for stacks below its code, so that one which overflows runs out of RAM and no more. */
    . = ALIGN(16);
    stack_area_start = .;
    . += DEFINED(stack_area_size) ? stack_area_size : 0;
    stack_area_end = .;
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    /* What the files of an SSD's firmware declare with the macros of ssd/nvme/vendor.h. */
    .tables : ALIGN(8) {
        PROVIDE(vendor_log_pages = .);
        KEEP(*(.table.log_page))
        PROVIDE(vendor_log_pages_end = .);
        PROVIDE(vendor_features = .);
        KEEP(*(.table.vendor_feature))
        PROVIDE(vendor_features_end = .);
    }
    . = ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.*) }
    .tbss : { *(.tbss .tbss.*) }
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
    image_end = ALIGN(4096);
}
