#include "tests/platform/debug/debuggee.hpp"

namespace coffer::test {

std::string Debuggee::compile(const std::string& source, const Words& flags) const {
    const auto start = scratch.write("start.S", R"(
        .globl _start
    _start:
        li sp, 0x80100
        add sp, sp, a0
        slli sp, sp, 12
        li t0, 1 << 13 /* mstatus.FS */
        csrs mstatus, t0
        call main
        li t0, 0x5555
        beqz a0, 1f
        slli a0, a0, 16
        li t0, 0x3333
        or t0, t0, a0
    1:  li t1, 0x100000
        sw t0, 0(t1)
    2:  wfi
        j 2b
    )");
    std::string program = scratch / "guest.elf";
    Words command{"riscv64-unknown-elf-gcc",
                  "-march=rv64gc",
                  "-mabi=lp64d",
                  "-mcmodel=medany",
                  "-nostdlib",
                  "-ffreestanding",
                  "-Wl,-Ttext=0x80000000,--no-relax",
                  "-o",
                  program,
                  start,
                  scratch.write("guest.c", source)};
    command.insert(command.end(), flags.begin(), flags.end());
    require_status(execute(command), 0);
    return program;
}

Finished Debuggee::boot(const std::string& firmware, Words options) const {
    options.insert(options.begin(), {"boot", "--host-firmware", firmware});
    return coffer(options);
}

void Debuggee::require_in_order(const std::string& text, const Words& parts) {
    INFO(text);
    std::size_t at = 0;
    for (const std::string& part : parts) {
        INFO("next: " << part);
        at = text.find(part, at);
        REQUIRE(at != std::string::npos);
        at += part.size();
    }
}

} // namespace coffer::test
