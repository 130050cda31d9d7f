/* The C library's standard streams. Each thread prints whole lines. */
#include "firmware/apps/user/call.h"

#include <stdio.h>

static _Thread_local char line[120];
static _Thread_local uint32_t line_length;

void console_flush(void) {
    if (line_length > 0)
        CALL(PRINT, line, line_length);
    line_length = 0;
}

static int put(char character, FILE* stream) {
    (void)stream;
    line[line_length++] = character;
    if (character == '\n' || line_length == sizeof line)
        console_flush();
    return (unsigned char)character;
}

static int flush(FILE* stream) {
    (void)stream;
    console_flush();
    return 0;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, flush, _FDEV_SETUP_WRITE);
FILE* const stdout = &console;
FILE* const stderr = &console;
