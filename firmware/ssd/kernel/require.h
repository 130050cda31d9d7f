/* Invariants. One that is broken stops the core, and the simulator reports it with the name of the running task. */
#pragma once

#define REQUIRE(condition) ((condition) ? (void)0 : task_panic("REQUIRE(" #condition ") failed"))

__attribute__((cold, noinline)) _Noreturn void task_panic(const char* reason);
