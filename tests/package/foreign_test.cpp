#include "tests/platform/cli/program.hpp"

using namespace coffer::test;

namespace {

/// Passes 21 through both memories, has it doubled in RAM, waits for the interrupt, and ends with the result.
const std::string guest = R"(
        li s0, 0x10300000
        li s1, 0x10000000
        li s2, 0x80100000
        li t0, 21
        sd t0, 8(s0)
        ld t1, 8(s0)
        sd t1, 16(s1)
        ld t2, 16(s1)
        sd t2, 0(s2)
        li t0, 0x10301000
        sd s2, 0(t0)
        li t0, 0xc001000
    1:  ld t1, 0(t0)
        srli t1, t1, 40
        beqz t1, 1b
        ld t1, 0(s2)
        slli t1, t1, 16
        li t2, 0x3333
        or t1, t1, t2
        li t0, 0x100000
        sw t1, 0(t0)
    2:  j 2b)";

} // namespace

TEST_CASE_METHOD(Program, "plain TLM models of either style work on our bus in both timings, and through power cuts") {
    const std::string scenario = scratch.write("test.lua", "local guest = { firmware = '" + assemble(guest) + R"(' }
        scenario { platforms = { 'foreign' }, run = function()
            for _, instant in ipairs { '5us', '15us', '25us', '35us' } do
                host.boot(guest)
                sim.wait(instant)
                power.cut()
            end
            host.boot(guest)
            local began = sim.now()
            expect.equal(console.wait_for_end(), 42)
            expect.near(sim.now() - began, 45000, 6000, 'the time of four accesses')
        end })");
    require_status(execute({COFFER_FOREIGN, "run", scenario, "--timing", GENERATE("lt", "at"), "--set",
                            "sim.check_protocol=true"}),
                   0, {"1 passed"});
}

TEST_CASE_METHOD(Program, "a platform from outside is listed and described, and its windows may not overlap") {
    require_status(execute({COFFER_FOREIGN, "list"}), 0, {"fessd", "\nforeign"});
    require_status(execute({COFFER_FOREIGN, "describe", "foreign"}), 0, {"Blocking memory", "doubler.base"});
    require_refusal(execute({COFFER_FOREIGN, "describe", "foreign", "--set", "doubler.base=1048576"}),
                    {"host.bus", "Doubler", "Finisher"});
}

TEST_CASE_METHOD(Program, "a platform from outside may not misspell a setting") {
    require_refusal(execute({COFFER_FOREIGN, "replay", sample("database.spc"), "-p", "misspelt"}),
                    {"misspelt sets 'ssd.encrypton'", "did you mean 'ssd.encryption'"});
}
