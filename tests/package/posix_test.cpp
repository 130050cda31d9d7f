#include "tests/package/installed.hpp"

using namespace coffer::test;

TEST_CASE_METHOD(Installed, "an ordinary C++ program builds with the SDK, and runs on the kernel") {
    const std::string example =
        build_example("posix", "-DCMAKE_TOOLCHAIN_FILE=" + prefix + "/share/coffer/sdk/firmware/posix/toolchain.cmake");
    require_status(in_scratch(stock, {"run", example + "/words.lua", "--timing", "lt"}), 0, {"2 passed"});
}

TEST_CASE_METHOD(Program, "a POSIX program that sleeps in an endless loop meets the watchdog") {
    const std::string script = scratch.write("doze.lua", R"(
        scenario { name = "doze", platforms = { "dax-plain" }, run = function()
          host.exec("posix-exercise", "doze", 0)
        end })");
    require_status(execute({COFFER_PROGRAM, "run", script, "--timing", "lt"}), 1, {"watchdog", "idle_until"});
}

TEST_CASE_METHOD(Program, "a POSIX program that is linked at Linux's address is refused, with the remedy") {
    const std::string source = scratch.write("empty.c", "int main(void) { return 0; }");
    require_status(execute({"riscv64-linux-gnu-gcc", "-static", source, "-o", scratch / "empty.elf"}), 0);
    const std::string script = scratch.write("empty.lua", R"(
        scenario { name = "empty", platforms = { "dax-plain" }, run = function() host.exec("empty.elf") end })");
    require_status(execute({COFFER_PROGRAM, "run", script}), 2, {"link it with -Wl,-Ttext-segment=0x40000000"});
}
