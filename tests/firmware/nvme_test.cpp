// Runs the test firmware of guest/, which holds the checks themselves.
#include "firmware/abi/ssd.h"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/shell.hpp"

#include <fmt/format.h>

namespace coffer::test {
namespace {

std::string image(std::string_view guest) {
    return fmt::format("{}/{}-test.elf", COFFER_GUESTS, guest);
}

std::string require_pass(const std::vector<std::string>& command, const std::string& input = "") {
    const Finished run = execute(command, input);
    INFO(fmt::format("{} <<< '{}'\n{}", fmt::join(command, " "), input, run.output));
    REQUIRE(run.status == 0);
    REQUIRE_THAT(run.output, ContainsSubstring("ok ") && ContainsSubstring(" 0 failed\n"));
    return run.output;
}

std::vector<std::string> command_for(std::string_view guest, const char* platform, const char* timing,
                                     std::initializer_list<const char*> settings) {
    std::vector<std::string> command{COFFER_PROGRAM, "boot",   "--host-firmware", image(guest),
                                     "-p",           platform, "--timing",        timing};
    for (const auto& list : {{"sim.check_protocol=true", "ssd.capacity=64MiB"}, settings})
        for (const char* setting : list)
            command.insert(command.end(), {"--set", setting});
    return command;
}

std::string boot(std::string_view guest, const char* platform, const char* timing,
                 std::initializer_list<const char*> settings, const std::string& input = "") {
    return require_pass(command_for(guest, platform, timing, settings), input);
}

/// Abuse may well raise an alarm, which fails the run when it has ended.
void require_survival(const std::vector<std::string>& command) {
    const Finished run = execute(command, "1\n");
    INFO(fmt::format("{} <<< 1\n{}", fmt::join(command, " "), run.output));
    REQUIRE_THAT(run.output, ContainsSubstring("1 tests, 0 failed\n"));
    REQUIRE(run.status == (run.output.find("coffer: scoreboard: ") == std::string::npos ? 0 : 1));
}

auto identifies(ssd_buffer_kind buffer, ssd_encryption encryption) {
    return ContainsSubstring(fmt::format("buffer kind {:d}, encryption {:d}", +buffer, +encryption));
}

} // namespace

TEST_CASE("the scoreboard follows a guest's own driver, and finds what a tap has changed") {
    const std::string platform = GENERATE("ssd-plain", "dshield-pro"), timing = GENERATE("lt", "at");
    const Scratch scratch;
    const auto scenario = scratch.write("s.lua", fmt::format(R"(
        local function drive() host.boot {{ firmware = "{}" }} console.wait_for_end() end
        scenario {{ set = {{ ["ssd.capacity"] = "64MiB", ["host.harts"] = 2 }}, run = function()
          drive()
          assert(sim.stat("io.writes") > 10 and sim.stat("io.read_mean_ns") > 1000)
          assert(sim.stat("io.verified_bytes") > 0.9 * sim.stat("io.read_bytes"))
          expect.equal(sim.stat("scoreboard.findings"), 0)
          if sim.has "dshield" then return end
          attacker.tap("pcie", function(bytes, towards)
            if towards == "host" and #bytes == 4096 and bytes:sub(1, 2) ~= "\xff\xc0" then
              return bytes:sub(1, -2) .. string.char(bytes:byte(-1) ~ 1)
            end
          end)
          drive()
          assert(sim.stat("scoreboard.findings") > 0, "the changed data passed")
        end }})",
                                                             image("driver")));
    const Finished run = execute({COFFER_PROGRAM, "run", scenario, "-p", platform, "--timing", timing});
    INFO(run.output);
    CHECK(run.status == 0);
}

TEST_CASE("the host's driver works with each drive") {
    const char* platform = GENERATE("ssd-plain", "ssd-encrypted", "fessd");
    boot("driver", platform, GENERATE("lt", "at"), {"host.harts=2"});
}

TEST_CASE("the same driver works through D-Shield") {
    const char* platform = GENERATE("dshield", "dshield-hyb", "dshield-pro");
    boot("driver", platform, GENERATE("lt", "at"), {"host.harts=2", "dshield.cmac_cache.size=4KiB"});
}

TEST_CASE("memory behaves as memory, whichever domain its lines are in") {
    const char* platform = GENERATE("nvme-plain", "dshield", "dshield-hyb");
    boot("domains", platform, GENERATE("lt", "at"), {"host.cache.l3.size=16KiB"});
}

TEST_CASE("the host's driver works with QEMU's drive") {
    const Scratch scratch;
    const std::filesystem::path disk = scratch.write("disk.img", "");
    std::filesystem::resize_file(disk, 64 << 20);
    require_pass({"timeout", "60", "qemu-system-riscv64", "-M", "virt", "-smp", "2", "-nographic", "-bios", "none",
                  "-kernel", image("driver"), "-drive",
                  "if=none,id=disk,format=raw,discard=unmap,file=" + disk.string(), "-device",
                  "nvme,drive=disk,serial=scratch,mdts=9"});
}

TEST_CASE("each drive conforms to PCI Express and NVMe 2.0") {
    const auto [platform, buffer, encryption] = GENERATE(table<const char*, ssd_buffer_kind, ssd_encryption>({
        {"ssd-plain", SSD_BUFFER_NONVOLATILE, SSD_ENCRYPT_NEVER},
        {"ssd-encrypted", SSD_BUFFER_NONVOLATILE, SSD_ENCRYPT_BEFORE_BUFFER},
        {"fessd", SSD_BUFFER_ACM, SSD_ENCRYPT_AFTER_BUFFER},
    }));
    CHECK_THAT(boot("conformance", platform, GENERATE("lt", "at"), {"ssd.namespaces=3"}),
               identifies(buffer, encryption));
}

TEST_CASE("through D-Shield a drive conforms too") {
    const auto [platform, timing] =
        GENERATE(table<const char*, const char*>({{"dshield", "lt"}, {"dshield-pro", "at"}, {"full", "at"}}));
    boot("conformance", platform, timing, {"ssd.namespaces=3"});
}

TEST_CASE("a drive with a volatile buffer conforms, and reports a write cache") {
    CHECK_THAT(boot("conformance", "ssd-plain", GENERATE("lt", "at"), {"ssd.namespaces=3", "ssd.buffer.kind=volatile"}),
               identifies(SSD_BUFFER_VOLATILE, SSD_ENCRYPT_NEVER));
}

TEST_CASE("a drive with spare NSIDs conforms, manages namespaces, and stands abuse") {
    const char* guest = GENERATE("conformance", "namespaces", "fuzz");
    const auto [platform, timing] = GENERATE(table<const char*, const char*>({{"ssd-plain", "lt"}, {"fessd", "at"}}));
    boot(guest, platform, timing, {"ssd.namespaces=3", "ssd.spare_nsids=2"}, "4\n");
}

TEST_CASE("no abuse by a guest crashes or hangs the drive") {
    const auto [platform, seed] =
        GENERATE(table<const char*, int>({{"ssd-plain", 1}, {"ssd-encrypted", 2}, {"fessd", 3}, {"dshield-pro", 4}}));
    boot("fuzz", platform, GENERATE("lt", "at"), {"ssd.namespaces=3"}, fmt::format("{}\n", seed));
}

TEST_CASE("no abuse of the board's devices crashes or hangs the simulator") {
    const auto [platform, timing] = GENERATE(table<const char*, const char*>({{"fessd", "at"}, {"full", "lt"}}));
    require_survival(command_for("board-fuzz", platform, timing, {"host.harts=2"}));
}

TEST_CASE("no abuse by the drive's firmware crashes or hangs the simulator") {
    const auto [platform, timing] = GENERATE(table<const char*, const char*>({{"fessd", "at"}, {"dshield-pro", "lt"}}));
    std::vector<std::string> command = command_for("victim", platform, timing, {"ssd.namespaces=3"});
    command.insert(command.end(), {"--ssd-firmware", COFFER_GUESTS "/hostile-ssd.elf"});
    require_survival(command);
}

} // namespace coffer::test
