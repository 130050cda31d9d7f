/* How firmware on any core says why it cannot go on: with no trap handler, it executes a 4-byte EBREAK that is followed
 * by this instruction, which does nothing. a0 points at the reason, and a1 at the function of its task, or is 0. */
#pragma once

#define PANIC_MARK 0x01d01013 /* slli zero, zero, 29 */
