/* The log that `coffer --ssd-log` shows. */
#pragma once

/* One line, without its newline, in printf's form less floating point. It costs the core some microseconds whether or
 * not anyone listens, so keep it off the I/O path. The port has no guard: print no keys and no data. */
__attribute__((cold, format(printf, 1, 2))) void print_line(const char* format, ...);
