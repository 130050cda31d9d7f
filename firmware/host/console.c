/* The C library's standard streams, on the UART. */
#include "firmware/host/machine.h"

static int put(char character, FILE* stream) {
    (void)stream;
    while (!(read8(BOARD_UART + UART_LSR) & UART_LSR_EMPTY)) {
    }
    write8(BOARD_UART + UART_DATA, character);
    return (unsigned char)character;
}

static int get(FILE* stream) {
    (void)stream;
    while (!(read8(BOARD_UART + UART_LSR) & UART_LSR_RECEIVED)) {
    }
    return read8(BOARD_UART + UART_DATA);
}

static FILE console = FDEV_SETUP_STREAM(put, get, NULL, _FDEV_SETUP_RW);
FILE* const stdin = &console;
FILE* const stdout = &console;
FILE* const stderr = &console;
