#include "tests/platform/debug/debuggee.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace coffer::test {
namespace {

TEST_CASE_METHOD(Debuggee, "a profile has each function's own cycles, exactly, and none of its sleep") {
    const std::string guest = assemble(R"(
        li t0, 0x2004000; li t1, 1000000; sd t1, 0(t0)
        jal divide
        jal doze
        csrw mie, zero
        li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0)
        wfi
    divide:
        li t0, 100
        1: div t1, t0, t0; addi t0, t0, -1; bnez t0, 1b
        ret
    doze:
        li t0, 0x80; csrw mie, t0
        wfi
        ret
    )");
    require_status(boot(guest, {"--profile", scratch / "profile"}), 0);
    // A division takes 21 cycles, and a jump or a taken branch 2.
    require_in_order(scratch.read("profile"),
                     {"== guest.elf [ssd-plain]", "host: ", fmt::format(" {} ", 1 + 100 * 24 - 1 + 2),
                      " 302  divide [guest.elf]\n", "   5 ", " 4  doze [guest.elf]\n", "ssd: "});
}

TEST_CASE_METHOD(Debuggee, "a profile and coverage change no result, and the profile is of the measured phase") {
    const std::string timing = GENERATE("lt", "at");
    const auto file = scratch.write("test.lua", R"(scenario { set = {['ssd.capacity'] = '64MiB', ['host.harts'] = 2},
        run = function()
            host.write(0, string.rep('a', 65536))
            sim.measure()
            host.fio{rw = 'randrw', size = '256k', iodepth = 8, numjobs = 2}
            power.cut() power.on()
            host.read(0, 8)
        end })");
    Words command{"run", file, "-p", "fessd,dshield", "--timing", timing};
    const boost::json::array plain = runs_of(command);
    command.insert(command.end(), {"--profile", scratch / "profile", "--coverage", scratch / "coverage"});
    CHECK(serialize(runs_of(command)) == serialize(plain));

    Words expected;
    for (const boost::json::value& run : plain)
        expected.insert(expected.end(),
                        {fmt::format("[{}]", run.at("platform").as_string().c_str()),
                         fmt::format(", {:.0f} instructions\n", metric(run, "host.instructions")), "[agent.elf]",
                         fmt::format(", {:.0f} instructions\n", metric(run, "ssd.instructions")),
                         "io_execute [ssd.elf]"});
    require_in_order(scratch.read("profile"), expected);
}

TEST_CASE_METHOD(Debuggee, "each of a drive's cores has a profile of its own") {
    const auto file = scratch.write("test.lua", "scenario { run = function() host.write(0, sim.random(65536)) end }");
    require_status(coffer({"run", file, "-p", "fessd", "--set", "ssd.cores=2", "--profile", scratch / "profile"}), 0);
    require_in_order(scratch.read("profile"), {"ssd.core: ", "io_execute", "ssd.core1: ", "buffer_write"});
}

} // namespace
} // namespace coffer::test
