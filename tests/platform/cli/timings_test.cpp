#include "tests/platform/cli/program.hpp"

namespace coffer::test {
namespace {

/// `./dev bench timings` makes the same comparison on every platform. These are one of each kind.
TEST_CASE_METHOD(Program, "mean latency in lt is within 15% of that in at, at depths 1 to 32") {
    const auto runs_in = [&](const std::string& timing) {
        const char* const file = COFFER_SOURCE "/tests/benchmarks/latency.lua";
        return runs_of({"run", file, "--timing", timing, "-j1", "-p",
                        "fessd,nvme-plain,dshield,dshield-pro,nvm-bmt,imiv,dax-plain,fsencr"});
    };
    const boost::json::array loose = runs_in("lt"), approximate = runs_in("at");
    std::size_t compared = 0;
    for (std::size_t run = 0; run < loose.size(); ++run) {
        for (const auto& [name, value] : approximate.at(run).at("metrics").as_object()) {
            if (name.find("depth") == std::string_view::npos)
                continue;
            INFO(loose[run].at("platform") << ", " << name);
            CHECK(metric(loose[run], name) == Approx(value.to_number<double>()).epsilon(0.15));
            ++compared;
        }
    }
    CHECK(compared == 8 * 12);
}

} // namespace
} // namespace coffer::test
