// Log pages and features that a variant of the SSD's firmware adds. vendor.lua holds the checks themselves.
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/shell.hpp"

namespace coffer::test {
namespace {

Finished run_with(const std::string& firmware) {
    const Scratch scratch;
    return execute({COFFER_PROGRAM, "run", COFFER_VENDOR_SCENARIO, "-j", "1", "--out", scratch / "out",
                    "--ssd-firmware", COFFER_GUESTS "/" + firmware});
}

TEST_CASE("vendor-specific log pages and features keep the rules of NVMe") {
    const Finished run = run_with("vendor-ssd.elf");
    INFO(run.output);
    CHECK(run.status == 0);
    CHECK_THAT(run.output, ContainsSubstring(" 0 failed, 0 skipped"));
}

TEST_CASE("two features with one identifier stop the firmware at power-on") {
    CHECK_THAT(run_with("duplicate-vendor-ssd.elf").output, ContainsSubstring("REQUIRE(feature_id_is_unique) failed"));
}

} // namespace
} // namespace coffer::test
