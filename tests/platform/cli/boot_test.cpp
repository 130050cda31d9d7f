#include "tests/platform/cli/program.hpp"

using namespace coffer::test;

namespace {

/// Ends with the status in a0.
const std::string finish = R"(
    finish:
        li t0, 0x100000
        li t1, 0x5555
        beqz a0, 1f
        slli t1, a0, 16
        li t2, 0x3333
        or t1, t1, t2
    1:  sw t1, 0(t0)
    2:  j 2b)";

} // namespace

TEST_CASE_METHOD(Program, "boot exits with the finisher's status") {
    const int status = GENERATE(0, 42);
    const std::string program = assemble("li a0, " + std::to_string(status) + finish);
    CHECK(coffer({"boot", "--host-firmware", program}).status == status);
}

TEST_CASE_METHOD(Program, "boot joins the UART to standard input and output") {
    const std::string program = assemble(R"(
        li s0, 0x10000000
    next:
        lbu t0, 5(s0)
        andi t0, t0, 1
        beqz t0, next
        lbu t0, 0(s0)
        addi a0, t0, -10
        beqz a0, finish
        xori t0, t0, 0x20
        sb t0, 0(s0)
        j next)" + finish);
    const Finished finished = coffer({"boot", "--host-firmware", program, "--timing", GENERATE("lt", "at")}, "echo\n");
    CHECK(finished.status == 0);
    CHECK(finished.output == "ECHO");
}

TEST_CASE_METHOD(Program, "every hart starts with its number and a device tree, a reset drive and a sealed vault") {
    const std::string program = assemble(R"(
        csrr t0, mhartid
        xor s0, t0, a0
        lwu t0, 0(a1)
        li t1, 0xedfe0dd0
        xor t0, t0, t1
        or s0, s0, t0
        li t0, 0x30008004
        lhu t0, 0(t0)
        or s0, s0, t0
        li t0, 0x10201010
        ld t0, 0(t0)
        or s0, s0, t0
        snez a0, s0
        bnez a0, finish
        la t0, arrived
        li t1, 1
        amoadd.w t1, t1, (t0)
        li t2, 2
        beq t1, t2, finish
    rest:
        wfi
        j rest
        .balign 4
    arrived:
        .word 0)" + finish);
    const auto runs = runs_of({"boot", "--host-firmware", program, "-p", "fessd", "--set", "host.harts=3"});
    CHECK(runs[0].at("timing") == "lt");
    CHECK(metric(runs[0], "ssd.nand.programs") == 0); // The boot ROM's work is not measured.
}

TEST_CASE_METHOD(Program, "a guest that hangs or traps ends with status 1 and its place") {
    const auto [source, message] = GENERATE(table<std::string, std::string>({
        {"nop\n spin: j spin", "host.hart_0 running at 0x80000002 (spin)"},
        {"wfi", "host.hart_0 asleep"},
        {"sw zero, 0(zero)", "store access fault at address 0x0"},
        {".word 0", "illegal instruction"},
        {"li s0, 0x10200010; li s1, 0x81000000; 1: sd s1, (s0); addi s1, s1, 8; j 1b", "with 4096 unfinished"},
    }));
    require_status(coffer({"boot", "--host-firmware", assemble(source), "--set", "sim.watchdog=200ms"}), 1, {message});
}

TEST_CASE_METHOD(Program, "a bad ELF file is refused by name") {
    require_refusal(coffer({"boot", "--host-firmware", scratch.write("text.elf", "hello")}), {"text.elf"});
    require_refusal(coffer({"boot", "--host-firmware", "/bin/true"}), {"RISC-V"});
    require_refusal(coffer({"boot", "--host-firmware", assemble("nop", "0x10000")}), {"guest.elf", "outside memory"});
    require_refusal(run("", {"-p", "fessd,ssd-plain", "--ssd-firmware", assemble("nop", "0x10000")}),
                    {"outside memory"});
    require_refusal(run("host.exec('" + assemble("ret") + "')"), {"link it there"});
}
