/* The stacks that start.S gives the harts, one after another. At the bottom of each, where tp points, lie the C
 * library's thread-local variables, and above those a guard, which stays all zeros unless the stack overflows. */
#pragma once

#define STACK_SHIFT 14
#define STACK_GUARD_START 256
#define STACK_GUARD_END 768
