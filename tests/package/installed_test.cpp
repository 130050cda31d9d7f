#include "tests/platform/cli/program.hpp"

#include <boost/json/parse.hpp>

using namespace coffer::test;

namespace {

/// Installed, and then moved, so that nothing can depend on where it was put.
struct Installed : Program {
    Installed() {
        require_status(execute({"cmake", "--install", COFFER_BUILD, "--prefix", scratch / "first"}), 0);
        std::filesystem::rename(scratch / "first", prefix);
    }

    Finished in_scratch(const std::string& program, Words arguments) const {
        arguments.insert(arguments.begin(), {"env", "--chdir", scratch / "", program});
        return execute(arguments);
    }

    /// As a user would, from a copy of the installed example. Returns its folder.
    std::string build_example(const std::string& name, const std::string& option) const {
        std::string folder = scratch / name;
        std::filesystem::copy(prefix + "/share/coffer/docs/examples/" + name, folder);
        require_status(execute({"cmake", "-S", folder, "-B", folder + "/build", "-G", "Ninja", option}), 0);
        require_status(execute({"cmake", "--build", folder + "/build"}), 0);
        return folder;
    }

    double measure(const std::string& program, Words arguments, std::string_view name) const {
        arguments.insert(arguments.end(), {"--json", "results.json"});
        require_status(in_scratch(program, arguments), 0);
        return metric(boost::json::parse(scratch.read("results.json")).at("runs").at(0), name);
    }

    const std::string prefix = scratch / "my prefix", stock = prefix + "/bin/coffer";
};

} // namespace

TEST_CASE_METHOD(Installed, "an installed program finds its firmware and samples, and nothing names the build tree") {
    require_status(in_scratch(stock, {"run", "scenarios/tour.lua", "-p", "fessd", "--timing", "lt"}), 0, {"1 passed"});
    require_status(in_scratch(stock, {"replay", "scenarios/samples/database.spc", "-p", "fessd"}), 0, {"passed"});
    CHECK(execute({"grep", "-rlF", COFFER_SOURCE, prefix + "/lib/cmake", prefix + "/share"}).output.empty());
}

TEST_CASE_METHOD(Installed,
                 "the example's collection policy builds with the SDK, keeps the data, and copies otherwise") {
    const std::string example = build_example("collection-policy", "-DCMAKE_TOOLCHAIN_FILE=" + prefix +
                                                                       "/share/coffer/sdk/firmware/toolchain.cmake");
    const auto amplification = [&](const std::string& firmware) {
        return measure(stock, {"run", example + "/skewed.lua", "--timing", "lt", "--ssd-firmware", firmware},
                       "write amplification");
    };
    CHECK(amplification(example + "/build/cost-benefit.elf") != Approx(amplification("ssd")).epsilon(0.02));
}

TEST_CASE_METHOD(Installed, "the example's access-control memory in RTL passes FESSD's scenarios") {
    const std::string rtl = build_example("rtl-acm", "-DCMAKE_PREFIX_PATH=" + prefix) + "/build/coffer-rtl";
    require_status(in_scratch(rtl, {"run", "scenarios/fessd", "-p", "fessd", "-j", "1"}), 0, {" 0 failed"});

    // The data did go through it, and what it saves is the stock model's too.
    const auto scenario = [&](const std::string& body) {
        return scratch.write("test.lua", "scenario { platforms = { 'fessd' }, run = function() " + body + " end }");
    };
    CHECK(measure(rtl, {"run", scenario("host.write(0, ('x'):rep(4096))"), "--state", "state"},
                  "ssd.buffer.rtl_cycles") >= 512);
    require_status(
        in_scratch(stock, {"run", scenario("expect.equal(host.read(0, 8), ('x'):rep(4096))"), "--state-from", "state"}),
        0);
}
