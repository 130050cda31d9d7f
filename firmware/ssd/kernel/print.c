#include "firmware/ssd/kernel/print.h"

#include "firmware/ssd/kernel/hardware.h"

#include <stdarg.h>
#include <stdio.h>

/* Each write to a device stalls the core, so characters go a word at a time. */
static uint64_t word;
static unsigned shift;

static int put(char character, FILE* stream) {
    (void)stream;
    word |= (uint64_t)(unsigned char)character << shift;
    shift += 8;
    if (shift == 64 || character == '\n') {
        write64(SSD_SYSTEM + SSD_SYSTEM_LOG, word);
        word = shift = 0;
    }
    return (unsigned char)character;
}

static FILE port = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);

void print_line(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(&port, format, arguments);
    va_end(arguments);
    put('\n', &port);
}
