// What needs no guest. scenarios/debian has the rest.
#include "tests/platform/cli/program.hpp"

using namespace coffer::test;

TEST_CASE_METHOD(Program, "without a guest, the command says how to make one and a scenario is skipped") {
    require_refusal(shell("XDG_CACHE_HOME=$PWD coffer debian -- true"), {"run ./dev debian"});
    require_refusal(coffer({"debian", "--guest", scratch / "absent"}), {"absent holds no guest"});
    scratch.write("s.lua", "scenario { platforms = { 'fessd' }, run = function() debian.boot() end }");
    require_status(shell("XDG_CACHE_HOME=$PWD coffer run s.lua"), 0, {"skipped", "run ./dev debian"});
    require_status(run("debian.run('true')"), 2, {"call debian.boot"});
}

TEST_CASE_METHOD(Program, "studies in different folders name the sources of the guest's programs alike") {
    require_status(run("local folder = '" COFFER_SOURCE "/scenarios/'"
                       R"(
        local function sources(study) return dofile(folder .. study .. "/../debian/_kept.lua").sources() end
        expect.equal(sources "imiv", sources "fsencr")
        assert(io.open(sources "imiv" .. "/pmdk/Makefile")))"),
                   0);
}

TEST_CASE_METHOD(Program, "the guest's command is taken word for word, and stands last in the one that repeats it") {
    scratch.write("root.img", "");
    const Finished listed = coffer({"debian", "--guest", scratch / "", "--list", "--", "ls", "--help", "a b"});
    require_status(listed, 0, {"debian: ls --help 'a b' [ssd-plain]"});
    const Finished failed = coffer({"debian", "--guest", scratch / "", "-p", "fessd,dshield", "--", "ls", "-l"});
    require_status(failed, 2, {"fw_jump.elf", "--timing lt -- ls -l\n"});
    require_refusal(coffer({"debian", "--guest", scratch / "", "-p", "fessd,dshield"}), {"a shell needs the terminal"});
}

TEST_CASE_METHOD(Program, "a supervisor is woken by its own timer, and by a message from the APLIC") {
    const std::string program = assemble(R"(
        li t0, -1; csrw pmpaddr0, t0; csrwi pmpcfg0, 0x1f; csrw mideleg, t0; csrw mcounteren, t0; csrw menvcfg, t0
        li t0, 0x800; csrw mstatus, t0; la t0, 1f; csrw mepc, t0; mret
    1:  rdtime s0; addi t0, s0, 500; csrw 0x14d, t0; li t0, 0x20; csrw sie, t0; wfi
        rdtime s1; sub s1, s1, s0; addi s1, s1, -500; sltiu s1, s1, 10

        li t0, 0x70; csrw 0x150, t0; csrwi 0x151, 1; li t0, 0xc0; csrw 0x150, t0; li t0, 0x40; csrw 0x151, t0
        li s2, 0x0d000000; li t0, 0x100; sw t0, 0(s2); li t0, 6; sw t0, 44(s2)
        li t1, 0x0d003000; sw t0, 44(t1); li t1, 0x0d001edc; li t0, 11; sw t0, 0(t1)
        li t1, 0x101000; li t0, 1; sw t0, 16(t1); sw zero, 8(t1)
        li t0, 0x200; csrw sie, t0; wfi
        csrr t0, 0x15c; andi t0, t0, 0xff; slli t0, t0, 1; or t0, t0, s1
        slli t0, t0, 16; li t1, 0x3333; or t0, t0, t1; li t1, 0x100000; sw t0, 0(t1); wfi)");
    CHECK(coffer({"boot", "--aia", "--host-firmware", program}).status == 2 * 6 + 1);
}
